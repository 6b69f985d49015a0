package io.quern.jobs.input.table;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * Reads dates and times as ISO 8601, pandas, R and SQL write them: {@code 2024-03}, {@code
 * 2024-03-01}, {@code 2024/03/01 14:30} or {@code 2024-03-01T14:30:00.5+01:00}. One with no zone is
 * in UTC. It is written by hand because it runs twice for every row, where {@code
 * DateTimeFormatter} would cost more than all the rest.
 */
public final class IsoTimes {
  /** For anything that is no time. */
  public static final long NONE = Long.MIN_VALUE;

  public static final long SECOND = 1_000_000;
  public static final long DAY = 86_400 * SECOND;

  private final String text;
  private int at;
  private boolean failed;

  private IsoTimes(String text) {
    this.text = text;
  }

  /** The microseconds since 1970 of such text, or of one of Spark's dates and timestamps. */
  public static long of(Object cell) {
    if (cell instanceof String text) {
      return text.length() > "2024-0".length() ? new IsoTimes(text.strip()).read() : NONE;
    } else if (cell instanceof java.sql.Date date) {
      return of(date.toLocalDate());
    } else if (cell instanceof java.sql.Timestamp time) {
      return of(time.toInstant());
    } else if (cell instanceof LocalDate date) {
      return date.toEpochDay() * DAY;
    } else if (cell instanceof LocalDateTime time) {
      return of(time.toInstant(ZoneOffset.UTC));
    }
    return cell instanceof Instant time
        ? time.getEpochSecond() * SECOND + time.getNano() / 1000
        : NONE;
  }

  /** The shortest text that reads back as this time. */
  public static String show(long time) {
    LocalDateTime utc =
        LocalDateTime.ofInstant(Instant.EPOCH.plus(time, ChronoUnit.MICROS), ZoneOffset.UTC);
    return (time % DAY == 0 ? utc.toLocalDate() : utc).toString();
  }

  private long read() {
    int year = digits(4, 9999);
    char mark = take('-') ? '-' : '/';
    if (failed || (mark == '/' && !take('/'))) {
      return NONE;
    }
    int month = digits(2, 12);
    boolean hasDay = take(mark);
    int day = hasDay ? digits(2, 31) : 1;
    long clock = hasDay && (take('T') || take(' ')) ? readClock() - readZone() : 0;
    if (failed
        || at < text.length()
        || month == 0
        || day == 0
        || day > java.time.Month.of(month).length(java.time.Year.isLeap(year))) {
      return NONE;
    }
    return LocalDate.of(year, month, day).toEpochDay() * DAY + clock;
  }

  private long readClock() {
    // Spreadsheets write 9:30.
    int hours = digits(text.startsWith(":", at + 1) ? 1 : 2, 23);
    failed |= !take(':');
    int minutes = digits(2, 59);
    long time = ((hours * 60L + minutes) * 60 + (take(':') ? digits(2, 59) : 0)) * SECOND;
    if (take('.') || take(',')) {
      for (long unit = SECOND / 10; hasDigit(); unit /= 10) {
        time += unit * digits(1, 9);
      }
    }
    return time;
  }

  private long readZone() {
    take(' ');
    int sign = take('+') ? 1 : take('-') ? -1 : 0;
    if (sign == 0) {
      at += text.startsWith("UTC", at) ? 3 : text.startsWith("Z", at) ? 1 : 0;
      return 0;
    }
    int hours = digits(2, 18);
    return sign * (hours * 60L + (take(':') || hasDigit() ? digits(2, 59) : 0)) * 60 * SECOND;
  }

  private int digits(int count, int largest) {
    int value = 0;
    for (int i = 0; i < count && !failed; i++) {
      failed = !hasDigit();
      value = failed ? 0 : 10 * value + text.charAt(at++) - '0';
    }
    failed |= value > largest;
    return value;
  }

  private boolean hasDigit() {
    return !failed && at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private boolean take(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }
}
