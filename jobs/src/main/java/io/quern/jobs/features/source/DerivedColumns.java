package io.quern.jobs.features.source;

import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.Query;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.input.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An earlier run's {@code --column} and {@code --text}, to be applied to new rows.
 *
 * @param earlier what that run did to its table; its {@code --where} is not repeated
 * @param features the features of its plan
 */
public record DerivedColumns(Query earlier, List<Feature> features) {
  /** The new input is opened once for its columns, if there is any SQL to repeat. */
  public Table open(Input input, ReadOptions reading) throws IOException {
    if (earlier.columns().isEmpty()) {
      return input.table(reading);
    }
    List<String> present = input.table(reading.querying(Query.NONE).naming(List.of())).columns();
    return input.table(reading.querying(before(reading.query(), present)));
  }

  /** The new run's own query, after the earlier expressions that it does not give anew. */
  private Query before(Query own, List<String> present) {
    Set<String> keys = present.stream().map(ColumnNames::key).collect(Collectors.toSet());
    Set<String> overridden =
        own.columns().keySet().stream().map(ColumnNames::key).collect(Collectors.toSet());
    Set<String> needed = needed();
    Map<String, String> columns = new LinkedHashMap<>();
    earlier
        .columns()
        .forEach(
            (name, sql) -> {
              // A column that is there is made again only from what it was made of.
              boolean repeat =
                  keys.contains(ColumnNames.key(name))
                      ? present.stream().anyMatch(column -> mentions(sql, column))
                      : needed.contains(ColumnNames.key(name));
              if (repeat && !overridden.contains(ColumnNames.key(name))) {
                columns.put(name, sql);
              }
            });
    columns.putAll(own.columns());
    Stream<String> text =
        earlier.text().stream()
            .flatMap(
                patterns ->
                    Stream.concat(Stream.of(patterns), Arrays.stream(patterns.split(",", -1))))
            .filter(pattern -> ColumnNames.allFound(present, List.of(pattern)));
    return new Query(
        Stream.concat(text, own.text().stream()).distinct().toList(), columns, own.where());
  }

  /** The keys of the features' columns, and of the derived columns that those are made of. */
  private Set<String> needed() {
    Set<String> needed = new HashSet<>();
    features.stream()
        .flatMap(feature -> Stream.ofNullable(feature.column()))
        .map(ColumnNames::key)
        .forEach(needed::add);
    List<Map.Entry<String, String>> derived = new ArrayList<>(earlier.columns().entrySet());
    Collections.reverse(derived);
    for (Map.Entry<String, String> column : derived) {
      if (needed.contains(ColumnNames.key(column.getKey()))) {
        earlier.columns().keySet().stream()
            .filter(name -> mentions(column.getValue(), name))
            .map(ColumnNames::key)
            .forEach(needed::add);
      }
    }
    return needed;
  }

  private static boolean mentions(String sql, String column) {
    return new Query(List.of(), Map.of(column, sql), null).mentions(column);
  }
}
