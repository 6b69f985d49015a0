package io.quern.jobs.split;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.regex.Pattern;

/** Numbers and truth values, however they are spelled. */
final class Scalars {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:\\d++(?:[.,]\\d*+)?|[.,]\\d++)(?:[eE][+-]?\\d++)?");

  /** Every decimal of this many digits survives the trip through a double. */
  private static final MathContext DIGITS = new MathContext(15);

  private Scalars() {}

  /** The value of a number, or 1 or 0 for a word for yes or no. NaN for anything else. */
  static double value(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "1", "1.0", "true", "t", "yes", "y" -> 1;
      case "0", "0.0", "false", "f", "no", "n" -> 0;
      default -> isNumber(text) ? Double.parseDouble(text.replace(',', '.')) : Double.NaN;
    };
  }

  static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  /** The same digits on every JDK, with no trailing zeros. */
  static String show(double number) {
    return Double.isFinite(number)
        ? new BigDecimal(number, DIGITS).stripTrailingZeros().toPlainString()
        : Double.toString(number);
  }
}
