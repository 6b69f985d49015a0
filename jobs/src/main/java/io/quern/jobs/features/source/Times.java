package io.quern.jobs.features.source;

import io.quern.jobs.input.table.IsoTimes;
import java.time.LocalDate;
import java.util.regex.Pattern;

/** Dates and times as features, from ISO text or from Spark's own types. */
final class Times {
  static final int SECONDS_IN_DAY = 86_400;

  private static final int DATE_LENGTH = "2024-01-31".length();

  /** Such as 03/04/2024, 3.4.2024, 03-Apr-24 or Apr 3, 2024, with or without a time. */
  private static final Pattern LOCAL_DATE =
      Pattern.compile(
          "(?i)(?:\\d\\d?([/-])\\d\\d?\\1(?:\\d\\d){1,2}|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d{4}([/.-])\\d\\d?\\2\\d\\d?"
              + "|\\d\\d?[ -]?MONTH[ -]?(?:\\d\\d){1,2}|MONTH \\d\\d?,? \\d{4})(?:[T ,:]++\\d\\d?:\\d\\d.{0,20})?"
                  .replace(
                      "MONTH", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"));

  private Times() {}

  /**
   * Seconds since 1970, to the millisecond, or NaN if the cell is no time. Text needs a day, since
   * 2010-11 may as well be a season.
   */
  static double seconds(Object cell) {
    if (cell instanceof LocalDate date) {
      // The date that databases write for infinity has too many microseconds for a long.
      return (double) date.toEpochDay() * SECONDS_IN_DAY;
    } else if (cell instanceof String text && text.strip().length() < DATE_LENGTH) {
      return Double.NaN;
    }
    long micros = IsoTimes.of(cell);
    return micros == IsoTimes.NONE ? Double.NaN : Math.floorDiv(micros, 1000) / 1000.0;
  }

  static boolean isTime(Object cell) {
    return !Double.isNaN(seconds(cell));
  }

  /** Whether the text of a time has more than a date. */
  static boolean hasClock(String time) {
    return time.strip().length() > DATE_LENGTH;
  }

  /** Whether the text looks like a date in a form that {@link #seconds} does not take. */
  static boolean isLocalDate(String text) {
    return text.length() >= "1/2/24".length() && LOCAL_DATE.matcher(text).matches();
  }
}
