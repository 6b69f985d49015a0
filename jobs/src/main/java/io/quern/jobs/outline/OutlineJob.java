package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Finds the repeated subgraphs of many graphs, and rewrites ONNX models with them as functions. A
 * mistake of the caller's is a {@link io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class OutlineJob {
  private OutlineJob() {}

  /** Searches ONNX files or op tables, given as files, folders or globs. */
  public static OutlineResult run(SparkSession spark, List<String> paths, OutlineOptions options) {
    return new OutlineResult(Execution.run(spark, new OutlineDefinition(), paths, options.values));
  }

  /** Searches an op table, which must have a column {@code position}. */
  public static OutlineResult run(Dataset<Row> ops, OutlineOptions options) {
    return new OutlineResult(
        Execution.run(ops.sparkSession(), new OutlineDefinition(), ops, options.values));
  }
}
