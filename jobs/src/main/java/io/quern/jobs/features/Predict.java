package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Scores new rows with the models of a {@link Screen} run. A mistake of the caller's is a {@link
 * io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Predict {
  private Predict() {}

  public static PredictResult run(Dataset<Row> rows, PredictOptions options) {
    return new PredictResult(
        Execution.run(rows.sparkSession(), new PredictDefinition(), rows, options.values));
  }

  /** Scores the table or the LIBSVM text in files, folders or globs. */
  public static PredictResult run(SparkSession spark, List<String> paths, PredictOptions options) {
    return new PredictResult(Execution.run(spark, new PredictDefinition(), paths, options.values));
  }
}
