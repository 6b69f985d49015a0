package io.quern.jobs.input.files;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is done to a table before a job sees it, in this order. The SQL is judged by its words,
 * since that must be done before Spark starts; in doubt a query counts as the costlier kind.
 *
 * @param text names and globs of the columns to keep as spelled
 * @param columns each added column's name and SQL expression, in order
 * @param where a SQL condition on the rows, which are numbered as if no others were there
 */
public record Query(List<String> text, Map<String, String> columns, @Nullable String where)
    implements Serializable {
  public static final Query NONE = new Query(List.of(), Map.of(), null);

  private static final Pattern UNREPEATABLE =
      Pattern.compile(
          "(?i)\\b(select|table|current_(date|time|timestamp|timezone|user)|localtimestamp|session_user)\\b"
              + "|\\b(now|curdate|user|rand|randn|random|randstr|uniform|uuid|shuffle|(try_)?reflect"
              + "|java_method|monotonically_increasing_id|spark_partition_id)\\s*\\("
              + "|\\bunix_timestamp\\s*\\(\\s*\\)");
  private static final Pattern RELATIVE_DAY =
      Pattern.compile("(?i)['\"](now|today|tomorrow|yesterday)['\"]");
  private static final Pattern ACROSS_ROWS =
      Pattern.compile("(?i)\\b(select|table)\\b|\\bover\\s*\\(");
  private static final Pattern FILE_NAME = Pattern.compile("(?i)\\binput_file_\\w+\\s*\\(");
  private static final Pattern QUOTED =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*+`");

  public boolean isEmpty() {
    return text.isEmpty() && !hasSql();
  }

  public boolean hasSql() {
    return !columns.isEmpty() || where != null;
  }

  /** The first of its options that was given, for messages. */
  String firstOption() {
    return where != null ? "--where" : columns.isEmpty() ? "--text" : "--column";
  }

  /** The words by which the SQL depends on the clock, on chance or on another table, if it does. */
  public Optional<String> unrepeatable() {
    return find(UNREPEATABLE, code())
        .or(() -> find(RELATIVE_DAY, sql()))
        .map(words -> words.replaceFirst("\\s*\\(.*", "()"));
  }

  /** Whether it has a subquery or a window, for which Spark moves rows between partitions. */
  public boolean movesRows() {
    return find(ACROSS_ROWS, code()).isPresent();
  }

  public boolean asksForFileNames() {
    return find(FILE_NAME, code()).isPresent();
  }

  /** Whether the SQL has a column's name, as a word of its own. */
  public boolean mentions(String column) {
    String name = Pattern.quote(column.replace("`", "``"));
    return find(Pattern.compile("(?iu)(?<!\\w)" + name + "(?!\\w)"), sql()).isPresent();
  }

  /** Whether the SQL may take all columns at once, as {@code struct(*)} does. */
  public boolean takesAllColumns() {
    return code().anyMatch(code -> code.matches("(?s).*[(,]\\s*\\*.*"));
  }

  private Stream<String> sql() {
    return Stream.concat(columns.values().stream(), Stream.of(where).filter(Objects::nonNull));
  }

  private Stream<String> code() {
    return sql().map(sql -> QUOTED.matcher(sql).replaceAll("''"));
  }

  private static Optional<String> find(Pattern pattern, Stream<String> texts) {
    return texts
        .flatMap(text -> pattern.matcher(text).results())
        .map(MatchResult::group)
        .findFirst();
  }
}
