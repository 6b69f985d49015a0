package io.quern.jobs.features.source;

import io.quern.jobs.input.table.Spelling;
import java.io.Serializable;
import java.util.List;

/** The numbers among the {@code --missing} spellings. They match by value: -999 is -999.0 too. */
record Sentinels(List<Double> numbers) implements Serializable {
  static Sentinels among(List<String> spellings) {
    return new Sentinels(
        spellings.stream().filter(Sentinels::isPlainNumber).map(Spelling::toDouble).toList());
  }

  boolean matches(double number) {
    for (int i = 0; i < numbers.size(); i++) {
      if (numbers.get(i) == number) {
        return true;
      }
    }
    return false;
  }

  /** Whether a cell of any type is one of the numbers. */
  boolean matches(Object cell) {
    if (numbers.isEmpty()) {
      return false;
    } else if (cell instanceof Float single) {
      return numbers.stream().anyMatch(number -> number.floatValue() == single);
    } else if (cell instanceof String text) {
      return isPlainNumber(text) && matches(Spelling.toDouble(text));
    }
    return cell instanceof Number number && matches(number.doubleValue());
  }

  /** A code such as 007 is not the number 7. */
  private static boolean isPlainNumber(String text) {
    return Spelling.isNumber(text) && Spelling.of(text, false) != Spelling.CODE;
  }
}
