package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.features.bundle.BundleRows;
import io.quern.jobs.option.Options;
import io.quern.jobs.output.HeldRun;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Bins a table's features and packs the exclusive ones into flocks. A mistake of the caller's is a
 * {@link io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Bundle {
  private Bundle() {}

  /** Finds a plan for these rows, unless the options have one, and packs them. */
  public static BundleResult run(Dataset<Row> rows, BundleOptions options) {
    return run(rows.sparkSession(), rows, options.values);
  }

  /** The same for the table or the LIBSVM text in files, folders or globs. */
  public static BundleResult run(SparkSession spark, List<String> paths, BundleOptions options) {
    return run(spark, paths, options.values);
  }

  /** Packs new rows under the plan in an earlier result's {@code features}. */
  public static BundleResult apply(
      Dataset<Row> rows, Dataset<Row> features, BundleOptions options) {
    // The options may be the very ones that made the plan.
    Options values =
        options
            .values
            .without(BundleDefinition.MAX_BINS, FeatureFlags.CATEGORICAL, FeatureFlags.NUMERIC)
            .with(
                BundleDefinition.PLAN,
                HeldRun.ofTables(BundleDefinition.NAME, Map.of(FeaturePlan.TABLE, features)));
    return run(rows.sparkSession(), rows, values);
  }

  /**
   * Turns a result's {@code rows} back into one column of bins for each of its {@code features}.
   */
  public static Dataset<Row> unpack(Dataset<Row> rows, Dataset<Row> features) {
    HeldRun packed =
        HeldRun.ofTables(
            BundleDefinition.NAME, Map.of(BundleRows.TABLE, rows, FeaturePlan.TABLE, features));
    return run(rows.sparkSession(), packed, Options.NONE.with(BundleDefinition.UNPACK, true))
        .rows();
  }

  private static BundleResult run(SparkSession spark, Object input, Options values) {
    return new BundleResult(Execution.run(spark, new BundleDefinition(), input, values));
  }
}
