package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.vocab.words.Vocabulary;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A counted vocabulary, held on the driver. {@link Encode} takes it as it is. */
@PublicApi
public final class VocabResult extends JobResult {
  VocabResult(JobResult result) {
    super(result);
  }

  /** The table {@code words}: id, word, count, code, path. */
  public Dataset<Row> words() {
    return table(Vocabulary.TABLE);
  }

  public int size() {
    return figure("kept_words").intValue();
  }
}
