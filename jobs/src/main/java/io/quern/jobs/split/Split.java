package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import io.quern.jobs.input.Tables;
import io.quern.jobs.option.Options;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Splits a table into folds that keep every group whole and balance its labels. A mistake of the
 * caller's is a {@link io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Split {
  private Split() {}

  /** The rows are read again when the result's are used, so they must not change between. */
  public static SplitResult run(Dataset<Row> rows, SplitOptions options) {
    // A caller who wants only the groups may have a column of that name.
    String foldName = options.values.get(SplitDefinition.FOLD_NAME);
    boolean nameTaken = Tables.of(rows).has(foldName);
    Options values =
        nameTaken ? options.values.with(SplitDefinition.NO_ROWS, true) : options.values;
    return new SplitResult(
        Execution.run(rows.sparkSession(), new SplitDefinition(), rows, values),
        nameTaken ? foldName : null);
  }

  /** Splits the table in files, folders or globs. */
  public static SplitResult run(SparkSession spark, List<String> paths, SplitOptions options) {
    return new SplitResult(
        Execution.run(spark, new SplitDefinition(), paths, options.values), null);
  }
}
