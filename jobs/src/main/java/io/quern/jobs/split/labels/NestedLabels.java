package io.quern.jobs.split.labels;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Words the way out for label cells that nest collections: a {@code --column} that flattens them.
 */
final class NestedLabels {
  private static final Pattern TEXT_FIELD =
      Pattern.compile("([\"'])(\\w{1,60})\\1\\s*:\\s*u?[\"']");
  private static final Pattern ANY_FIELD = Pattern.compile("([\"'])(\\w{1,60})\\1\\s*:");
  private static final List<String> LIKELY_FIELDS = List.of("name", "label", "code");

  /** Without it, Spark reads a cell that does not parse as one with no labels. */
  private static final String STRICTLY = "map('mode', 'FAILFAST')";

  private NestedLabels() {}

  /** For a cell of JSON, or one that Python printed. */
  static String adviceForText(String column, String cell) {
    String text = cell.strip();
    String name = sqlName(column);
    if (text.startsWith("{")) {
      return advice(column, "json_object_keys(%s)".formatted(name));
    }
    List<String> fields = fields(TEXT_FIELD, text);
    fields = fields.isEmpty() ? fields(ANY_FIELD, text) : fields;
    if (fields.isEmpty()) {
      return advice(
          column, "flatten(from_json(%s, 'array<array<string>>', %s))".formatted(name, STRICTLY));
    }
    String field = likeliest(fields);
    // Python's None and True are no JSON, so its cells are searched and not parsed.
    return advice(
        column,
        text.contains("'" + field + "'")
            ? "regexp_extract_all(%s, r'\\x27%s\\x27: u?[\\x27\\x22]?(.*?)[\\x27\\x22]?(, u?\\x27\\w+\\x27:|})')"
                .formatted(name, field)
            : "from_json(%s, 'array<struct<%s:string>>', %s).%2$s"
                .formatted(name, field, STRICTLY));
  }

  /** For an array whose items are of this nested type. */
  static String adviceForItems(String column, DataType items) {
    String name = sqlName(column);
    if (items instanceof StructType struct) {
      return advice(column, name + "." + sqlName(likeliest(List.of(struct.fieldNames()))));
    }
    return advice(
        column,
        (items instanceof MapType
                ? "flatten(transform(%s, item -> map_keys(item)))"
                : "flatten(%s)")
            .formatted(name));
  }

  private static List<String> fields(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(found -> found.group(2)).toList();
  }

  private static String likeliest(List<String> fields) {
    return LIKELY_FIELDS.stream().filter(fields::contains).findFirst().orElse(fields.get(0));
  }

  private static String advice(String column, String expression) {
    String added = column.replaceAll("\\W", "_") + "_labels";
    return "Take the labels out with --column \"%s=%s\" --labels %1$s"
        .formatted(added, expression.replaceAll("[\"`$]", "\\\\$0"));
  }

  private static String sqlName(String name) {
    return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
  }
}
