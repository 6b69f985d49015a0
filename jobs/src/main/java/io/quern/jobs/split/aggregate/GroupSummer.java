package io.quern.jobs.split.aggregate;

import io.quern.jobs.split.labels.StratumNumbers;
import io.quern.jobs.split.labels.Varints;
import io.quern.jobs.split.spec.Roles;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The reduce side of the shuffle: sums the rows of each unit, which is the rows that agree in all
 * their ids and, in an audit, their fold.
 *
 * <p>Its packet, which {@link GroupTotals} reads, is the names and then each unit in order: key,
 * first row number, rows, examples, failed rules, distinct sets of labels with their counts, and
 * the counts that form no pairs.
 */
final class GroupSummer {
  /**
   * A unit with more examples keeps only its label counts, so that its size is bounded. Groups so
   * large leave no room to balance pairs anyway.
   */
  private static final int MAX_LISTED_EXAMPLES = 4096;

  private static final class Unit {
    long order;
    long firstRow = Long.MAX_VALUE;
    long rows;
    int examples;
    long failedRules;

    /** For each example, its label count and labels. */
    final IntArrayList listed = new IntArrayList();

    @Nullable Int2IntOpenHashMap counts;
  }

  private record Example(Unit unit, IntArrayList numbers) {}

  private final Roles roles;
  private final StratumNumbers names = new StratumNumbers();
  private final KeyTable keys = new KeyTable();
  private final List<Unit> units = new ArrayList<>();
  private final KeyTable recordKeys = new KeyTable();
  private final List<Example> records = new ArrayList<>();
  private final Varints.Writer scratch = new Varints.Writer();

  GroupSummer(Roles roles) {
    this.roles = roles;
  }

  void addBlock(byte[] block) {
    Varints.Reader in = new Varints.Reader(block);
    IntArrayList numberOfSent = new IntArrayList();
    IntArrayList numbers = new IntArrayList();
    while (in.hasMore()) {
      int index = readUnit(in);
      byte[] record = in.bytes();
      numbers.clear();
      for (int left = in.integer(); left > 0; left--) {
        int code = in.integer();
        if (code % 2 == 1) {
          numberOfSent.size(Math.max(numberOfSent.size(), code / 2 + 1));
          numberOfSent.set(code / 2, names.number(StratumNumbers.Stratum.read(in)));
        }
        numbers.add(numberOfSent.getInt(code / 2));
      }
      if (record.length == 0) {
        addExample(units.get(index), numbers);
      } else {
        addToRecord(index, record, numbers);
      }
    }
  }

  private int readUnit(Varints.Reader in) {
    byte[] key = in.bytes();
    long order = in.number();
    int index = keys.add(key);
    if (index == units.size()) {
      units.add(new Unit());
      units.get(index).order = roles.byRowNumber() ? order : KeyTable.hash(key);
    }
    Unit unit = units.get(index);
    unit.rows++;
    unit.firstRow = Math.min(unit.firstRow, in.number());
    unit.failedRules |= in.number();
    return index;
  }

  private void addToRecord(int unit, byte[] record, IntArrayList numbers) {
    int index = recordKeys.add(scratch.number(unit).bytes(record).take());
    if (index == records.size()) {
      records.add(new Example(units.get(unit), new IntArrayList()));
    }
    records.get(index).numbers().addAll(numbers);
    sortDistinct(records.get(index).numbers());
  }

  private void addExample(Unit unit, IntArrayList numbers) {
    unit.examples = Math.incrementExact(unit.examples);
    sortDistinct(numbers);
    unit.listed.add(numbers.size());
    unit.listed.addElements(unit.listed.size(), numbers.elements(), 0, numbers.size());
    if (unit.examples > MAX_LISTED_EXAMPLES) {
      unit.counts = unit.counts == null ? new Int2IntOpenHashMap() : unit.counts;
      for (int at = 0; at < unit.listed.size(); at += unit.listed.getInt(at) + 1) {
        for (int i = 1; i <= unit.listed.getInt(at); i++) {
          unit.counts.addTo(unit.listed.getInt(at + i), 1);
        }
      }
      unit.listed.clear();
    }
  }

  /** Tells whether there were repeats. */
  static boolean sortDistinct(IntArrayList numbers) {
    int[] values = numbers.elements();
    int size = numbers.size();
    Arrays.sort(values, 0, size);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (i == 0 || values[i] != values[i - 1]) {
        values[kept++] = values[i];
      }
    }
    numbers.size(kept);
    return kept < size;
  }

  byte[] pack() {
    records.forEach(record -> addExample(record.unit(), record.numbers()));
    long[] orders = units.stream().mapToLong(unit -> unit.order).toArray();
    int[] sorted = IntStream.range(0, units.size()).toArray();
    IntArrays.quickSort(
        sorted,
        (a, b) ->
            orders[a] == orders[b]
                ? keys.compare(a, b)
                : Long.compareUnsigned(orders[a], orders[b]));
    Varints.Writer out = new Varints.Writer().number(units.size()).number(names.all().size());
    names.all().forEach(name -> name.write(out));
    for (int index : sorted) {
      Unit unit = units.get(index);
      out.bytes(keys.key(index))
          .number(unit.firstRow)
          .number(unit.rows)
          .number(unit.examples)
          .number(unit.failedRules);
      writeSets(unit.listed, scratch);
      if (unit.counts != null) {
        unit.counts
            .int2IntEntrySet()
            .forEach(count -> scratch.number(count.getIntKey()).number(count.getIntValue()));
      }
      out.bytes(scratch.take());
    }
    return out.take();
  }

  /** Writes each distinct set after the number of examples that have it, and then a 0. */
  private static void writeSets(IntArrayList listed, Varints.Writer out) {
    int[] sets = listed.elements();
    IntArrayList starts = new IntArrayList();
    for (int at = 0; at < listed.size(); at += sets[at] + 1) {
      starts.add(at);
    }
    starts.unstableSort((a, b) -> compareSets(sets, a, b));
    int count = 0;
    for (int i = 0; i < starts.size(); i++) {
      int start = starts.getInt(i);
      count++;
      if (i + 1 == starts.size() || compareSets(sets, start, starts.getInt(i + 1)) != 0) {
        out.number(count);
        for (int at = start; at <= start + sets[start]; at++) {
          out.number(sets[at]);
        }
        count = 0;
      }
    }
    out.number(0);
  }

  private static int compareSets(int[] sets, int one, int other) {
    return Arrays.compare(sets, one, one + sets[one] + 1, sets, other, other + sets[other] + 1);
  }
}
