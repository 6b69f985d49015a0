package io.quern.jobs.input.text;

import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.run.JobFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each column its place in a record's cells, whatever its order or letter case in a file. */
final class ColumnPlaces {
  static final int UNWANTED = -1;
  static final int MOST_COLUMNS = 100_000;

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> byKey = new HashMap<>();
  private final boolean growing;

  private ColumnPlaces(boolean growing) {
    this.growing = growing;
  }

  /** Places for all columns, in the order met. */
  static ColumnPlaces growing() {
    return new ColumnPlaces(true);
  }

  /** Places for these columns alone. */
  static ColumnPlaces of(List<String> columns) {
    ColumnPlaces slots = new ColumnPlaces(false);
    columns.forEach(slots::add);
    return slots;
  }

  int slot(String name) {
    Integer slot = byKey.get(name);
    if (slot == null) {
      slot = byKey.get(ColumnNames.key(name));
    }
    return slot != null ? slot : growing ? add(name) : UNWANTED;
  }

  List<String> names() {
    return names;
  }

  private int add(String name) {
    if (names.size() == MOST_COLUMNS) {
      throw JobFailure.badInput(
          "The table has more than %d columns, the limit. Store wide data as LIBSVM or as a vector column."
              .formatted(MOST_COLUMNS));
    }
    byKey.putIfAbsent(ColumnNames.key(name), names.size());
    byKey.putIfAbsent(name, names.size());
    names.add(name);
    return names.size() - 1;
  }
}
