package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.core.text.Tokenizer;
import io.quern.jobs.run.JobContext;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A counted vocabulary, held on the driver. {@link Encode} takes it as it is. */
@PublicApi
public final class VocabResult {
  private final JobContext context;
  final Tokenizer tokenizer;
  final WordCounts counts;
  final Vocabulary vocabulary;

  VocabResult(JobContext context, Tokenizer tokenizer, WordCounts counts, Vocabulary vocabulary) {
    this.context = context;
    this.tokenizer = tokenizer;
    this.counts = counts;
    this.vocabulary = vocabulary;
  }

  /** The table {@code words}: id, word, count, code, path. */
  public Dataset<Row> words() {
    return context.sql().createDataFrame(vocabulary.rows(context), Vocabulary.SCHEMA);
  }

  public int size() {
    return vocabulary.size();
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    long keptTokens = vocabulary.tokens();
    long weightedLength = vocabulary.weightedLength();
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("tokens", counts.histogram().tokens());
    summary.put("lines", counts.lineFeeds());
    summary.put("distinct_words", counts.histogram().words());
    summary.put("kept_words", size());
    summary.put("kept_tokens", keptTokens);
    summary.put("weighted_length", weightedLength);
    summary.put("mean_code_length", (double) weightedLength / keptTokens);
    summary.put("entropy", vocabulary.entropy());
    summary.put("longest_code", vocabulary.longestCode());
    counts.skipped().addTo(summary);
    return Collections.unmodifiableMap(summary);
  }

  public List<String> warnings() {
    return context.warnings();
  }
}
