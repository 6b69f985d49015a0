package io.quern.jobs.features.screen;

import io.quern.core.boost.Metrics;
import io.quern.jobs.output.OutputTable;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Each feature's share of a model's total split gain, and how that varies between the models. */
public final class Importance {
  private static final StructType SCHEMA =
      new StructType()
          .add("feature", DataTypes.IntegerType, false)
          .add("name", DataTypes.StringType, false)
          .add("rank", DataTypes.IntegerType, false)
          .add("gain", DataTypes.DoubleType, false)
          .add("splits", DataTypes.DoubleType, false)
          .add("share", DataTypes.DoubleType, false)
          .add("share_std", DataTypes.DoubleType, false)
          .add("share_min", DataTypes.DoubleType, false)
          .add("share_max", DataTypes.DoubleType, false);

  // By model, then feature.
  private final List<double[]> gains;
  private final List<int[]> splits;
  private final double[] totals;

  /** Features by falling mean share; a tie goes to the lower feature. */
  private final int[] ranked;

  public Importance(List<CrossValidation.Fit> fits) {
    gains = fits.stream().map(fit -> fit.model().gains()).toList();
    splits = fits.stream().map(fit -> fit.model().splits()).toList();
    totals = gains.stream().mapToDouble(all -> Metrics.mean(all) * all.length).toArray();
    ranked = IntStream.range(0, gains.get(0).length).toArray();
    double[] means = Arrays.stream(ranked).mapToDouble(this::share).toArray();
    IntArrays.mergeSort(ranked, (a, b) -> Double.compare(means[b], means[a]));
  }

  /** The features that any model split on, the most important first. */
  public IntStream used() {
    return Arrays.stream(ranked).takeWhile(feature -> share(feature) > 0);
  }

  double share(int feature) {
    return Metrics.mean(shares(feature));
  }

  /** By model. */
  double[] shares(int feature) {
    return IntStream.range(0, totals.length)
        .mapToDouble(m -> totals[m] == 0 ? 0 : gains.get(m)[feature] / totals[m])
        .toArray();
  }

  public OutputTable table(List<String> names) {
    return OutputTable.onDriver(
        "importance",
        SCHEMA,
        () -> IntStream.range(0, ranked.length).mapToObj(rank -> row(rank, names)));
  }

  private Row row(int rank, List<String> names) {
    int feature = ranked[rank];
    double[] shares = shares(feature);
    return RowFactory.create(
        feature,
        names.get(feature),
        rank + 1,
        Metrics.mean(gains.stream().mapToDouble(all -> all[feature]).toArray()),
        Metrics.mean(splits.stream().mapToDouble(all -> all[feature]).toArray()),
        Metrics.mean(shares),
        Math.sqrt(Metrics.variance(shares)),
        Arrays.stream(shares).min().orElseThrow(),
        Arrays.stream(shares).max().orElseThrow());
  }
}
