package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.core.flock.BinFinder;
import io.quern.core.flock.Binning;
import io.quern.core.flock.FlockPlan;
import io.quern.jobs.features.binning.BinnedInput;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.features.bundle.BundleRows;
import io.quern.jobs.features.bundle.Packing;
import io.quern.jobs.features.bundle.Unpacking;
import io.quern.jobs.features.source.Feature;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.LibsvmReader;
import io.quern.jobs.features.source.LibsvmSource;
import io.quern.jobs.features.source.TableSource;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Bins a table's features and packs the exclusive ones into flocks. Executors read the input twice,
 * to sample it and to bin it; the driver holds only the samples and one bit for each pair of
 * features. A mistake of the caller's is a {@link JobFailure}.
 */
@PublicApi
public final class Bundle {
  private Bundle() {}

  /** Finds a plan for these rows, and packs them. */
  public static BundleResult run(Dataset<Row> rows, BundleOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context -> run(context, source(context, rows, options), null, options));
  }

  /** Packs new rows under the plan in an earlier result's {@code features}. */
  public static BundleResult apply(
      Dataset<Row> rows, Dataset<Row> features, BundleOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context ->
            run(context, source(context, rows, options), FeaturePlan.read(features), options));
  }

  /**
   * Turns a result's {@code rows} back into one column of bins for each of its {@code features}.
   */
  public static Dataset<Row> unpack(Dataset<Row> rows, Dataset<Row> features) {
    return JobContext.call(
        rows.sparkSession(),
        context -> {
          Unpacking unpacking = new Unpacking(Table.of(rows), FeaturePlan.read(features));
          return context.sql().createDataFrame(unpacking.rows(), unpacking.schema());
        });
  }

  static BundleResult run(
      JobContext context,
      FeatureSource source,
      @Nullable FeaturePlan given,
      BundleOptions options) {
    String id = options.choice.id == null ? null : source.column("--id", options.choice.id);
    List<String> kept = kept(source, options);
    List<String> carried = Stream.concat(Stream.ofNullable(id), kept.stream()).toList();

    List<Feature> features;
    Binning binning;
    if (given == null) {
      context.phase("Finding the bins");
      FeatureSource.Sample sample = source.sample(options.choice, carried);
      features = sample.features();
      binning = bins(sample, options.maxBins);
    } else {
      features = given.features();
      binning = given.plan().binning();
    }

    context.phase("Binning the rows");
    BinnedInput<BundleRows.Cells> input =
        new BinnedInput<>(
            source.scan(features, carried), binning, BundleRows.cargo(id, kept.size()));
    FeaturePlan layout =
        given == null
            ? new FeaturePlan(features, FlockPlan.find(binning, input.conflicts()))
            : given;
    List<StructField> keptFields = kept.stream().map(source.columns()::apply).toList();
    BundleRows rows = new BundleRows(input, layout, id, keptFields);
    return new BundleResult(
        context,
        Packing.of(context, layout, input, rows, given == null ? null : rows.countOverflow()));
  }

  /** A LIBSVM label is never a feature, so it is kept unless it is dropped. */
  private static List<String> kept(FeatureSource source, BundleOptions options) {
    boolean keepLabel =
        source instanceof LibsvmSource && !options.choice.drop.contains(LibsvmReader.LABEL);
    return source.resolve(
        Stream.concat(
                keepLabel ? Stream.of(LibsvmReader.LABEL) : Stream.empty(), options.keep.stream())
            .toList());
  }

  private static Binning bins(FeatureSource.Sample sample, int maxBins) {
    BinFinder finder = sample.finder();
    int[] sampledAs = sample.sampledAs();
    return new Binning(
        IntStream.range(0, sampledAs.length)
            .mapToObj(
                f ->
                    sample.features().get(f).categorical()
                        ? finder.categorical(sampledAs[f])
                        : finder.numeric(sampledAs[f], maxBins - 1))
            .toList());
  }

  private static FeatureSource source(
      JobContext context, Dataset<Row> rows, BundleOptions options) {
    return new TableSource(context, Table.of(rows, options.choice.missing));
  }
}
