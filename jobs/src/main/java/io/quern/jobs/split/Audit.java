package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Finds the groups, times and duplicates that leak between the folds of a table, and scores how
 * evenly the folds hold its labels. A mistake of the caller's is a {@link
 * io.quern.jobs.run.JobFailure}; a leak is part of the result.
 */
@PublicApi
public final class Audit {
  private Audit() {}

  public static AuditResult run(Dataset<Row> rows, AuditOptions options) {
    return new AuditResult(
        Execution.run(rows.sparkSession(), new AuditDefinition(), rows, options.values));
  }

  /** Audits the table in files, folders or globs. */
  public static AuditResult run(SparkSession spark, List<String> paths, AuditOptions options) {
    return new AuditResult(Execution.run(spark, new AuditDefinition(), paths, options.values));
  }

  /** Audits the tables that the options name as folds. */
  public static AuditResult run(SparkSession spark, AuditOptions options) {
    return run(spark, List.of(), options);
  }
}
