package io.quern.jobs.input.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Where a row's text is: a column, and the keys that lead from it through structs, maps and JSON
 * objects. Arrays are followed wherever they stand, and several strings are joined by line feeds.
 */
public record TextField(String column, List<String> keys) implements Serializable {
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  /** A column's own name wins over a path, in which dots separate the keys. */
  public static TextField find(Table table, String name) {
    String column = name;
    while (!table.has(column) && column.contains(".")) {
      column = StringUtils.substringBeforeLast(column, ".");
    }
    return column.equals(name) || !table.has(column)
        ? new TextField(table.column(name), List.of())
        : new TextField(
            table.column(column), List.of(name.substring(column.length() + 1).split("\\.", -1)));
  }

  /** The text of a row whose first cell is the column, or null if it has none. */
  public @Nullable String read(TableRow row) {
    Object cell = row.get(0);
    List<String> strings = new ArrayList<>();
    if (cell instanceof String text && (row.isJson(0) || !keys.isEmpty())) {
      collect(parse(row, text), 0, strings);
    } else if (isNested(cell) || !keys.isEmpty()) {
      collect(cell, 0, strings);
    } else {
      return cell instanceof String text ? text : row.text(0);
    }
    return strings.isEmpty() ? null : String.join("\n", strings);
  }

  private @Nullable Object parse(TableRow row, String text) {
    try {
      return text.isEmpty() ? null : JSON.readValue(text, Object.class);
    } catch (JsonProcessingException e) {
      throw row.bad(
          "%s is no JSON here, so it has no %s."
              .formatted(Texts.quote(column), Texts.quote(keys.get(0))));
    }
  }

  private void collect(@Nullable Object value, int depth, List<String> strings) {
    Map<?, ?> fields = fields(value);
    if (value instanceof List<?> items) {
      items.forEach(item -> collect(item, depth, strings));
    } else if (value instanceof scala.collection.Seq<?> items) {
      each(items, item -> collect(item, depth, strings));
    } else if (value instanceof byte[]) {
      throw JobFailure.usage("%s holds binary, not text.".formatted(Texts.quote(toString())));
    } else if (fields != null && depth == keys.size()) {
      throw JobFailure.usage(
          "%s holds objects, not text. Name the part that you mean with --text-column: %s."
              .formatted(
                  Texts.quote(toString()),
                  Texts.quoteAll(fields.keySet().stream().map(key -> this + "." + key).toList())));
    } else if (fields != null) {
      fields.forEach(
          (key, field) -> {
            if (keys.get(depth).equalsIgnoreCase(String.valueOf(key))) {
              collect(field, depth + 1, strings);
            }
          });
    } else if (value != null && (depth > 0 || keys.isEmpty())) {
      // A string may end a path early: a chat's content is a string, or parts with a text each.
      strings.add(value.toString());
    }
  }

  private static boolean isNested(@Nullable Object value) {
    return value instanceof List
        || value instanceof Map
        || value instanceof Row
        || value instanceof byte[];
  }

  private static @Nullable Map<?, ?> fields(@Nullable Object value) {
    if (value instanceof Row struct) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      String[] names = struct.schema().fieldNames();
      for (int i = 0; i < names.length; i++) {
        fields.put(names[i], struct.get(i));
      }
      return fields;
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
      each(map, entry -> fields.put(entry._1(), entry._2()));
      return fields;
    }
    return value instanceof Map<?, ?> map ? map : null;
  }

  /** Spark's inner values are Scala's, whose converters differ between 2.12 and 2.13. */
  private static <T> void each(scala.collection.Iterable<T> items, Consumer<T> action) {
    for (scala.collection.Iterator<T> all = items.iterator(); all.hasNext(); ) {
      action.accept(all.next());
    }
  }

  @Override
  public String toString() {
    return keys.isEmpty() ? column : column + "." + String.join(".", keys);
  }
}
