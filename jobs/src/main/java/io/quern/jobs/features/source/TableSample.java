package io.quern.jobs.features.source;

import io.quern.core.flock.BinFinder;
import io.quern.core.flock.FeatureRow;
import io.quern.core.flock.Spread;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the sampling pass finds in some rows of a table: the values, and each column's evidence. */
final class TableSample implements Serializable {
  private static final long serialVersionUID = 1;

  /** Levels are copied several times on their way to the bins, so they get this share of a heap. */
  private static final int HEAP_SHARE = 24;

  final BinFinder finder;

  // For each column whose cells are watched.
  private final int[] cells;
  private final int[] features;
  private final String[] names;
  private final ColumnEvidence[] evidence;

  /** Watches the cells of text columns, and of codes that were read as fractions. */
  TableSample(RowReader reader, Set<String> watched, long seed) {
    finder = new BinFinder(seed);
    cells =
        IntStream.range(0, reader.columns().size())
            .filter(cell -> watched.contains(reader.columns().get(cell)))
            .toArray();
    features =
        Arrays.stream(cells)
            .map(cell -> ((ValueReader) reader.readers().get(cell)).number())
            .toArray();
    names = Arrays.stream(cells).mapToObj(reader.columns()::get).toArray(String[]::new);
    evidence =
        Stream.generate(ColumnEvidence::new).limit(cells.length).toArray(ColumnEvidence[]::new);
  }

  TableSample read(Iterator<TableRow> rows, RowReader reader) {
    FeatureRow values = new FeatureRow();
    long uncheckedCharacters = 0;
    long checkEvery = room() / 4;
    while (rows.hasNext()) {
      TableRow row = rows.next();
      values.clear();
      reader.fill(row, values);
      finder.add(values);
      for (int i = 0; i < cells.length; i++) {
        Object value = row.get(cells[i]);
        if (value != null && !ValueReader.isMissing(value, reader.sentinels())) {
          evidence[i].add(value, row, cells[i]);
          uncheckedCharacters += value instanceof String text ? text.length() : 0;
        }
      }
      if (uncheckedCharacters > checkEvery) {
        requireRoom();
        uncheckedCharacters = 0;
      }
    }
    return this;
  }

  TableSample merge(TableSample other) {
    finder.merge(other.finder);
    Arrays.setAll(evidence, i -> evidence[i].merge(other.evidence[i]));
    requireRoom();
    return this;
  }

  /** The features as the evidence would have them read. Declared categories stay categories. */
  List<Feature> revise(List<Feature> sampled, Set<String> declared) {
    List<Feature> revised = new ArrayList<>(sampled);
    for (int i = 0; i < features.length; i++) {
      Feature feature = sampled.get(features[i]);
      revised.set(
          features[i],
          feature.read(evidence[i].reading(feature, declared.contains(feature.name()))));
    }
    return revised;
  }

  private void requireRoom() {
    long[] held =
        Arrays.stream(features)
            .mapToLong(feature -> Spread.levelCharacters(finder, feature))
            .toArray();
    if (Arrays.stream(held).sum() > room()) {
      long most = Arrays.stream(held).max().orElseThrow();
      List<String> largest =
          IntStream.range(0, held.length)
              .filter(i -> held[i] > most / 2)
              .mapToObj(i -> names[i])
              .toList();
      throw JobFailure.badInput(
          ("The distinct texts of %s are too many and too long to be categories: they pass the %d MiB that a heap of"
                  + " %d MiB has for levels. Leave free text out with --drop.")
              .formatted(Texts.quoteAll(largest), room() >> 20, Memory.heapMib()));
    }
  }

  private static long room() {
    return ((long) Memory.heapMib() << 20) / HEAP_SHARE;
  }
}
