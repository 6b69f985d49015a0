package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.core.text.CountHistogram;
import io.quern.core.text.Tokenizer;
import io.quern.core.text.WordIds;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Counts a corpus's words exactly and gives them Huffman codes. Executors count and sum; the driver
 * holds only the kept words and their tree. A mistake of the caller's is a {@link JobFailure}.
 */
@PublicApi
public final class Vocab {
  private Vocab() {}

  /** Counts files, folders or globs. */
  public static VocabResult run(SparkSession spark, List<String> paths, VocabOptions options) {
    return JobContext.call(
        spark,
        context ->
            run(
                context,
                Corpus.open(
                    context,
                    paths,
                    options.textColumn,
                    List.of(),
                    options.encoding,
                    options.skipInvalid),
                options));
  }

  /** Counts the text column, or the only column. */
  public static VocabResult run(Dataset<Row> rows, VocabOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context ->
            run(
                context,
                Corpus.of(Table.of(rows), options.textColumn, options.skipInvalid),
                options));
  }

  static VocabResult run(JobContext context, Corpus corpus, VocabOptions options) {
    WordIds dictionary =
        options.dictionary == null ? null : Dictionary.ids(options.dictionary, options.tokenizer);
    WordCounts counts =
        WordCounts.of(
            context, corpus, options.tokenizer, dictionary, options.minCount, options.maxSize);
    return withTree(context, options.tokenizer, counts, "--min-count " + options.minCount);
  }

  /** Takes the option that cut the words, for the message if none is left. */
  static VocabResult withTree(
      JobContext context, Tokenizer tokenizer, WordCounts counts, String threshold) {
    if (counts.kept().size() == 0) {
      throw empty(counts.histogram(), threshold);
    }
    context.phase("Building the tree");
    return new VocabResult(context, tokenizer, counts, Vocabulary.of(counts.kept()));
  }

  private static JobFailure empty(CountHistogram histogram, String threshold) {
    List<CountHistogram.Level> levels = histogram.levels();
    return JobFailure.badInput(
        levels.isEmpty()
            ? "The vocabulary is empty: the tokenizer finds no words in the input."
            : "The vocabulary is empty: the commonest word has a count of %d, too low for %s. Lower that."
                .formatted(levels.get(0).count(), threshold));
  }
}
