package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Trains a byte-level BPE tokenizer on a whole corpus. A mistake of the caller's is a {@link
 * io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Bpe {
  private Bpe() {}

  /** Trains on files, folders or globs. */
  public static BpeResult run(SparkSession spark, List<String> paths, BpeOptions options) {
    return new BpeResult(Execution.run(spark, new BpeDefinition(), paths, options.values));
  }

  /** Trains on the text column, or the only column. */
  public static BpeResult run(Dataset<Row> rows, BpeOptions options) {
    return new BpeResult(
        Execution.run(rows.sparkSession(), new BpeDefinition(), rows, options.values));
  }
}
