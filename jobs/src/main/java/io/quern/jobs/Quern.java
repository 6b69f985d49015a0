package io.quern.jobs;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.CommonOptions;
import io.quern.jobs.entry.Execution;
import io.quern.jobs.entry.JobDefinition;
import io.quern.jobs.entry.JobDescription;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.option.Options;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/**
 * Runs any job from a Spark program, by the names that the command uses.
 *
 * <pre>{@code
 * try (JobResult folds = Quern.run("split", visits, Map.of("group", "patient", "folds", 10))) {
 *   folds.table("rows").where("fold = '0'").show();
 *   folds.publish("out/folds");
 * }
 * }</pre>
 *
 * <p>An option's key is its flag without the dashes. A collection repeats it, a map gives {@code
 * NAME=VALUE} pairs, a boolean sets a flag, and any other value is read as its text. An option that
 * names an earlier run also takes its {@link JobResult}.
 *
 * <p>The caller's session settings and log level stay as they are, and warnings are logged through
 * SLF4J. A mistake of the caller's is a {@link JobFailure}, as is any warning under {@code strict}.
 */
@PublicApi
public final class Quern {
  private Quern() {}

  /** Runs a job on a caller's rows. */
  public static JobResult run(String job, Dataset<?> rows, Map<String, ?> options) {
    return run(rows.sparkSession(), Jobs.ALL.named(job), rows, options);
  }

  /** Runs a job on files, folders or globs. */
  public static JobResult run(
      SparkSession spark, String job, List<String> paths, Map<String, ?> options) {
    return run(spark, Jobs.ALL.named(job), paths, options);
  }

  /** Runs a job whose options name its input, as {@code table} does. */
  public static JobResult run(SparkSession spark, String job, Map<String, ?> options) {
    return run(spark, Jobs.ALL.named(job), List.of(), options);
  }

  /** Opens the run that was published in a folder, by this release or an earlier one. */
  public static JobResult load(SparkSession spark, String folder) {
    return JobResult.load(spark, folder);
  }

  /** Every job, with its options. */
  public static List<JobDescription> jobs() {
    return Jobs.ALL.describe();
  }

  private static JobResult run(
      SparkSession spark, JobDefinition job, Object input, Map<String, ?> options) {
    return Execution.run(spark, job, input, CommonOptions.set(job, Options.NONE, options));
  }
}
