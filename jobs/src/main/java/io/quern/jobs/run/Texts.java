package io.quern.jobs.run;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Wording that messages share. */
public final class Texts {
  private static final int LONGEST_QUOTE = 80;
  private static final int LONGEST_LIST = 8;

  private Texts() {}

  /** A user's value in quotes, shortened and on one line. */
  public static String quote(String value) {
    return "'" + StringUtils.abbreviate(value, LONGEST_QUOTE).replaceAll("\\p{Cc}", " ") + "'";
  }

  /** The first few values in quotes, and how many more there are. */
  public static String quoteAll(Collection<String> values) {
    String shown =
        values.stream().limit(LONGEST_LIST).map(Texts::quote).collect(Collectors.joining(", "));
    int more = values.size() - LONGEST_LIST;
    return more > 0 ? shown + " and " + more + " more" : shown;
  }

  /** "1 row" or "1,234 rows". */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
