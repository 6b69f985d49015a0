package io.quern.jobs.features.source;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads dates and times, from text that starts with the year or from Spark's own types. */
final class Times {
  static final int SECONDS_IN_DAY = 86_400;

  private static final int DATE_LENGTH = "2024-01-31".length();

  /**
   * What follows a date, such as {@code T10:30}, {@code 10:30:00.5+01:00} or {@code 10:30:00 UTC}.
   */
  private static final Pattern CLOCK =
      Pattern.compile(
          "[T ](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)? ?(?:Z|UTC|([+-]\\d\\d(?::?\\d\\d)?))?");

  /** Such as 03/04/2024, 3.4.2024, 03-Apr-24 or Apr 3, 2024, with or without a time. */
  private static final Pattern LOCAL_DATE =
      Pattern.compile(
          "(?i)(?:\\d\\d?([/-])\\d\\d?\\1(?:\\d\\d){1,2}|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d{4}([/.-])\\d\\d?\\2\\d\\d?"
              + "|\\d\\d?[ -]?MONTH[ -]?(?:\\d\\d){1,2}|MONTH \\d\\d?,? \\d{4})(?:[T ,:]++\\d\\d?:\\d\\d.{0,20})?"
                  .replace(
                      "MONTH", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"));

  private Times() {}

  static boolean isTime(Object value) {
    return value instanceof LocalDate || value instanceof LocalDateTime || value instanceof Instant;
  }

  /** Seconds since 1970, to the millisecond. A time with no zone is in UTC. */
  static double seconds(Object time) {
    if (time instanceof LocalDate date) {
      return (double) date.toEpochDay() * SECONDS_IN_DAY;
    }
    Instant instant =
        time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time;
    return instant.toEpochMilli() / 1000.0;
  }

  /** A {@code LocalDate} or an {@code Instant}, or null if the text is neither. */
  static @Nullable Object parse(String text) {
    if (text.length() < DATE_LENGTH
        || "-/".indexOf(text.charAt(4)) < 0
        || text.charAt(7) != text.charAt(4)) {
      return null;
    }
    try {
      LocalDate date =
          LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, DATE_LENGTH));
      if (text.length() == DATE_LENGTH) {
        return date;
      }
      Matcher clock = CLOCK.matcher(text).region(DATE_LENGTH, text.length());
      return clock.matches() ? at(date, clock) : null;
    } catch (DateTimeException | NumberFormatException other) {
      return null;
    }
  }

  /** Whether the text looks like a date in a form that {@link #parse} does not take. */
  static boolean isLocalDate(String text) {
    return text.length() >= "1/2/24".length() && LOCAL_DATE.matcher(text).matches();
  }

  private static Instant at(LocalDate date, Matcher clock) {
    String fraction = Objects.requireNonNullElse(clock.group(4), "");
    return date.atTime(
            Integer.parseInt(clock.group(1)),
            Integer.parseInt(clock.group(2)),
            Integer.parseInt(Objects.requireNonNullElse(clock.group(3), "0")),
            Integer.parseInt(StringUtils.rightPad(fraction, 9, '0')))
        .toInstant(ZoneOffset.of(Objects.requireNonNullElse(clock.group(5), "Z")));
  }

  private static int digits(String text, int from, int to) {
    return Integer.parseUnsignedInt(text, from, to, 10);
  }
}
