package io.quern.jobs.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Values as people read them, in reports and in the printed summary. */
public final class Values {
  private static final MathContext DIGITS = new MathContext(4);
  private static final double WHOLE_FROM = 1000;

  private Values() {}

  /** Whole numbers with separators, others to four digits, and collections joined by commas. */
  public static String show(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      if (!Double.isFinite(number)) {
        return value.toString();
      }
      return Math.abs(number) >= WHOLE_FROM
          ? String.format(Locale.ROOT, "%,.0f", number)
          : new BigDecimal(number, DIGITS).stripTrailingZeros().toPlainString();
    } else if (value instanceof Long || value instanceof Integer) {
      return String.format(Locale.ROOT, "%,d", ((Number) value).longValue());
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(Values::show).collect(Collectors.joining(", "));
    } else if (value instanceof Map<?, ?> entries) {
      return entries.entrySet().stream()
          .map(entry -> entry.getKey() + "=" + show(entry.getValue()))
          .collect(Collectors.joining(", "));
    }
    return value == null ? "" : value.toString();
  }

  /** A share from 0 to 1, such as "12.3%". */
  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
