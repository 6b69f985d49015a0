package io.quern.core.flock;

import it.unimi.dsi.fastutil.doubles.Double2LongOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of one feature: exact counts of 0, 1 and missing, and a sample of the rest. */
final class FeatureSample implements Serializable {
  private static final long serialVersionUID = 1;

  /** About 13 MB of short strings. Holds every level of a column that has some ten thousand. */
  private static final int LEVEL_ENTRIES = 1 << 17;

  /** Larger numbers count as this, so that the midpoint of any two is finite. */
  private static final double LARGEST = 1e300;

  /** The share of rows that LightGBM's listed levels must cover. */
  private static final double COVERAGE = 0.99;

  final LayeredCounts.Numbers numbers = new LayeredCounts.Numbers();
  final LayeredCounts.Levels levels = new LayeredCounts.Levels();
  private long nonZero;
  private long ones;
  private long missing;
  private double least;
  private double greatest;

  /** Exact counts of the values that the sample left in doubt. */
  Recount.@Nullable Counts recounted;

  /** The number as it is counted. */
  static double finite(double number) {
    return Math.abs(number) > LARGEST ? Math.copySign(LARGEST, number) : number;
  }

  long missing() {
    return missing;
  }

  void add(double number, int depth, int capacity) {
    if (number == 1) {
      ones++;
    } else if (Double.isNaN(number)) {
      missing++;
    } else if (Math.abs(number) > Cuts.ZERO) {
      double finite = finite(number);
      if (finite < least) {
        least = finite;
      } else if (finite > greatest) {
        greatest = finite;
      }
      numbers.add(finite, depth, capacity);
    } else {
      return;
    }
    nonZero++;
  }

  void add(String level, int depth) {
    nonZero++;
    levels.add(level, depth, LEVEL_ENTRIES);
  }

  void merge(FeatureSample other, int capacity) {
    nonZero += other.nonZero;
    ones += other.ones;
    missing += other.missing;
    least = Math.min(least, other.least);
    greatest = Math.max(greatest, other.greatest);
    numbers.merge(other.numbers, capacity);
    levels.merge(other.levels, LEVEL_ENTRIES);
  }

  Bins numeric(long rows, int capacity, int valueBins) {
    Double2LongOpenHashMap counted = numberCounts(capacity);
    double[] values = counted.keySet().toDoubleArray();
    Arrays.sort(values);
    long[] counts = Arrays.stream(values).mapToLong(counted::get).toArray();
    double[] bounds = Cuts.bounds(values, counts, valueBins);

    Bins bins = Bins.numeric(bounds, 0);
    long[] rowsInBin = new long[bins.count()];
    rowsInBin[bins.binOf(0.0)] = rows - nonZero;
    rowsInBin[bins.missing()] = missing;
    for (int i = 0; i < values.length; i++) {
      rowsInBin[bins.binOf(values[i])] += counts[i];
    }
    return Bins.numeric(bounds, commonest(rowsInBin, bins.binOf(0.0)));
  }

  /** Lists at least {@code wanted} levels if there are so many, and drops rare ones past those. */
  Bins categorical(long rows, int capacity, int wanted) {
    Object2LongOpenHashMap<String> counts = levels.estimates();
    if (recounted != null) {
      levels.correct(counts, recounted.levels);
    }
    numberCounts(capacity).forEach((n, count) -> counts.addTo(FeatureRow.levelOf(n), count));
    if (rows > nonZero) {
      counts.addTo("0", rows - nonZero);
    }
    List<String> sorted =
        counts.keySet().stream()
            .sorted(
                Comparator.<String>comparingLong(level -> -counts.getLong(level))
                    .thenComparing(Comparator.naturalOrder()))
            .toList();
    long total = counts.values().longStream().sum();
    long covered = 0;
    int listed = 0;
    for (; listed < sorted.size(); listed++) {
      long count = counts.getLong(sorted.get(listed));
      // LightGBM lists two levels however rare they are.
      boolean rare = listed >= 2 && count < Cuts.MIN_ROWS_IN_BIN;
      if (wanted != Integer.MAX_VALUE
          && (rare || (listed >= wanted && covered >= (long) (COVERAGE * total)))) {
        break;
      }
      covered += count;
    }
    long first = listed == 0 ? 0 : counts.getLong(sorted.get(0));
    int[] candidates = {0, listed, listed + 1};
    int cold = candidates[commonest(new long[] {first, total - covered, missing}, 0)];
    return Bins.categorical(sorted.subList(0, listed), cold);
  }

  private Double2LongOpenHashMap numberCounts(int capacity) {
    numbers.trim(capacity);
    Double2LongOpenHashMap counts = numbers.estimates();
    if (recounted != null) {
      numbers.correct(counts, recounted.numbers);
    }
    if (ones > 0) {
      counts.put(1.0, ones);
    }
    // The extremes of all rows, so that a side of zero that the sample missed still has a bin.
    for (double extreme : new double[] {least, greatest}) {
      if (extreme != 0) {
        counts.putIfAbsent(extreme, 1L);
      }
    }
    return counts;
  }

  private static int commonest(long[] counts, int onTie) {
    int best = onTie;
    for (int i = 0; i < counts.length; i++) {
      best = counts[i] > counts[best] ? i : best;
    }
    return best;
  }
}
