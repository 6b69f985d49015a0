package io.quern.core.flock;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs dense test matrices through the whole kernel. */
public final class Tables {
  private Tables() {}

  public static FlockTable pack(double[][] rows, Integer... categorical) {
    Binning binning = binning(rows, Set.of(categorical));
    BinnedRows binned = bin(binning, rows);
    FlockPlan plan = FlockPlan.find(binning, new Conflicts(binning).add(binning, binned));
    return FlockTable.of(plan, List.of(plan.pack(binned)));
  }

  public static FlockTable packUnder(FlockPlan plan, double[][] rows) {
    return FlockTable.of(plan, List.of(plan.pack(bin(plan.binning(), rows))));
  }

  /**
   * Columns of every kind: dense, mostly ones, rare, with gaps, constant, and scattered one-hot.
   */
  public static double[][] mixed(Random random, int rowCount) {
    double[][] rows = new double[rowCount][70];
    for (double[] row : rows) {
      row[0] = random.nextGaussian();
      row[1] = random.nextInt(10) > 0 ? 1 : 0;
      row[2] = random.nextInt(40) == 0 ? -random.nextDouble() : 0;
      row[3] = random.nextInt(4) == 0 ? Double.NaN : random.nextInt(12);
      row[4] = 7;
      row[5] = (int) (600 * Math.pow(random.nextDouble(), 3));
      row[10 + 2 * random.nextInt(30)] = 1;
      row[11 + 2 * random.nextInt(30)] = random.nextInt(20);
    }
    return rows;
  }

  static Binning binning(double[][] rows, Set<Integer> categorical) {
    BinFinder finder = new BinFinder(0);
    forEach(rows, finder::add);
    return new Binning(
        IntStream.range(0, rows[0].length)
            .mapToObj(f -> categorical.contains(f) ? finder.categorical(f) : finder.numeric(f, 255))
            .toList());
  }

  static BinnedRows bin(Binning binning, double[][] rows) {
    BinnedRows.Builder builder = BinnedRows.builder(binning);
    forEach(rows, builder::add);
    return builder.build();
  }

  static void forEach(double[][] rows, Consumer<FeatureRow> action) {
    FeatureRow row = new FeatureRow();
    for (double[] values : rows) {
      row.clear();
      for (int feature = 0; feature < values.length; feature++) {
        row.add(feature, values[feature]);
      }
      action.accept(row);
    }
  }
}
