package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.Execution;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Counts a corpus's words exactly and gives them Huffman codes. A mistake of the caller's is a
 * {@link io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Vocab {
  private Vocab() {}

  /** Counts files, folders or globs. */
  public static VocabResult run(SparkSession spark, List<String> paths, VocabOptions options) {
    return new VocabResult(Execution.run(spark, new VocabDefinition(), paths, options.values));
  }

  /** Counts the text column, or the only column. */
  public static VocabResult run(Dataset<Row> rows, VocabOptions options) {
    return new VocabResult(
        Execution.run(rows.sparkSession(), new VocabDefinition(), rows, options.values));
  }
}
