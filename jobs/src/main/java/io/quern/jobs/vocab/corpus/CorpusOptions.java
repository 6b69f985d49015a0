package io.quern.jobs.vocab.corpus;

import io.quern.jobs.input.Input;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import java.io.IOException;
import java.util.List;

/** The options by which jobs find text in their input. */
public final class CorpusOptions {
  public static final Option<String> TEXT_COLUMN =
      Option.column(
          "text-column", "The column with the text, in JSON Lines, Parquet, CSV or a table.");
  public static final Option<Boolean> SKIP_INVALID =
      Option.flag(
          "skip-invalid",
          "Skip and count broken JSON lines, and text that is not in the encoding.");

  private CorpusOptions() {}

  public static Corpus open(Input input, Options options, List<String> otherColumns)
      throws IOException {
    return Corpus.open(input, options.find(TEXT_COLUMN), otherColumns, options.get(SKIP_INVALID));
  }
}
