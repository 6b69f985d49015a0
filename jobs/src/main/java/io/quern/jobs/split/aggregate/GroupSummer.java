package io.quern.jobs.split.aggregate;

import io.quern.jobs.run.Varints;
import io.quern.jobs.split.labels.StratumNumbers;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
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
 */
final class GroupSummer {
  /**
   * A unit with more examples keeps only its label counts, so that its size is bounded. Groups so
   * large leave no room to balance pairs anyway. A run by time needs every example.
   */
  private static final int MAX_LISTED_EXAMPLES = 4096;

  private static final class Unit {
    long order;
    long firstRow = Long.MAX_VALUE;
    long rows;
    int examples;
    long failedRules;

    /**
     * Its examples, one after another. The time is there only in a run by time.
     *
     * <pre>
     * | length | time: high, low | strata, rising | rows |
     *           \_____________ length ___________/
     * </pre>
     */
    final IntArrayList listed = new IntArrayList();

    @Nullable Int2IntOpenHashMap counts;
  }

  /** The rows of one record so far. */
  private record Example(Unit unit, UnitCodec.Entry sum) {}

  private final boolean byRowNumber;
  private final boolean timed;
  private final StratumNumbers names = new StratumNumbers();
  private final KeyTable keys = new KeyTable();
  private final List<Unit> units = new ArrayList<>();
  private final KeyTable recordKeys = new KeyTable();
  private final List<Example> records = new ArrayList<>();
  private final Varints.Writer scratch = new Varints.Writer();

  GroupSummer(RowShape shape) {
    byRowNumber = shape.roles().byRowNumber();
    timed = shape.time() != null;
  }

  void add(byte[] packet) {
    UnitCodec.Reader in = new UnitCodec.Reader(packet, names);
    UnitCodec.Entry row = new UnitCodec.Entry();
    while (in.nextUnit()) {
      int index = keys.add(in.key);
      if (index == units.size()) {
        units.add(new Unit());
        units.get(index).order = byRowNumber ? in.order : KeyTable.hash(in.key);
      }
      Unit unit = units.get(index);
      unit.firstRow = Math.min(unit.firstRow, in.firstRow);
      unit.failedRules |= in.failedRules;
      while (in.next(row)) {
        assert row.count == 1 && row.rows == 1 && row.timed == timed;
        if (row.record.length == 0) {
          addExample(unit, row);
        } else {
          addToRecord(index, row);
        }
      }
    }
  }

  /** Rows are purged one by one, so those of a record that differ in time stay apart. */
  private void addToRecord(int unit, UnitCodec.Entry row) {
    int index = recordKeys.add(scratch.number(unit).number(row.time).bytes(row.record).take());
    if (index == records.size()) {
      UnitCodec.Entry sum = new UnitCodec.Entry();
      sum.rows = 0;
      sum.time = row.time;
      records.add(new Example(units.get(unit), sum));
    }
    UnitCodec.Entry sum = records.get(index).sum();
    sum.rows++;
    sum.strata.addAll(row.strata);
    sortDistinct(sum.strata);
  }

  private void addExample(Unit unit, UnitCodec.Entry example) {
    unit.examples = Math.incrementExact(unit.examples);
    unit.rows += example.rows;
    sortDistinct(example.strata);
    IntArrayList listed = unit.listed;
    listed.add(example.strata.size() + (timed ? 2 : 0));
    if (timed) {
      listed.add((int) (example.time >> Integer.SIZE));
      listed.add((int) example.time);
    }
    listed.addElements(listed.size(), example.strata.elements(), 0, example.strata.size());
    listed.add(Math.toIntExact(example.rows));
    if (unit.examples > MAX_LISTED_EXAMPLES && !timed) {
      unit.counts = unit.counts == null ? new Int2IntOpenHashMap() : unit.counts;
      for (int at = 0; at < listed.size(); at += listed.getInt(at) + 2) {
        for (int i = 1; i <= listed.getInt(at); i++) {
          unit.counts.addTo(listed.getInt(at + i), 1);
        }
      }
      listed.clear();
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
    records.forEach(record -> addExample(record.unit(), record.sum()));
    long[] orders = units.stream().mapToLong(unit -> unit.order).toArray();
    int[] sorted = IntStream.range(0, units.size()).toArray();
    IntArrays.quickSort(
        sorted,
        (a, b) ->
            orders[a] == orders[b]
                ? keys.compare(a, b)
                : Long.compareUnsigned(orders[a], orders[b]));
    UnitCodec.Writer out = new UnitCodec.Writer(names);
    UnitCodec.Entry entry = new UnitCodec.Entry();
    entry.timed = timed;
    for (int index : sorted) {
      Unit unit = units.get(index);
      out.startUnit(keys.key(index), 0, unit.firstRow, unit.failedRules);
      if (unit.counts == null) {
        writeListed(unit.listed, entry, out);
      } else {
        writeCounted(unit, unit.counts, out);
      }
      out.endUnit();
    }
    return out.take();
  }

  /** Writes an entry for each kind of example. */
  private static void writeListed(
      IntArrayList listed, UnitCodec.Entry entry, UnitCodec.Writer out) {
    int[] sets = listed.elements();
    IntArrayList starts = new IntArrayList();
    for (int at = 0; at < listed.size(); at += sets[at] + 2) {
      starts.add(at);
    }
    starts.unstableSort((a, b) -> compareSets(sets, a, b));
    for (int i = 0; i < starts.size(); ) {
      int start = starts.getInt(i);
      int end = start + sets[start] + 1;
      entry.count = 0;
      entry.rows = 0;
      do {
        entry.count++;
        entry.rows += sets[starts.getInt(i++) + sets[start] + 1];
      } while (i < starts.size() && compareSets(sets, start, starts.getInt(i)) == 0);
      int first = start + 1;
      if (entry.timed) {
        entry.time = (long) sets[first] << Integer.SIZE | Integer.toUnsignedLong(sets[first + 1]);
        first += 2;
      }
      entry.strata.clear();
      entry.strata.addElements(0, sets, first, end - first);
      out.add(entry);
    }
  }

  private static void writeCounted(Unit unit, Int2IntOpenHashMap counts, UnitCodec.Writer out) {
    UnitCodec.Entry entry = new UnitCodec.Entry();
    entry.count = unit.examples;
    entry.rows = unit.rows;
    out.add(entry);
    entry.rows = 0;
    entry.strata.size(1);
    for (Int2IntMap.Entry count : counts.int2IntEntrySet()) {
      entry.strata.set(0, count.getIntKey());
      entry.count = count.getIntValue();
      out.add(entry);
    }
  }

  private static int compareSets(int[] sets, int one, int other) {
    return Arrays.compare(sets, one, one + sets[one] + 1, sets, other, other + sets[other] + 1);
  }
}
