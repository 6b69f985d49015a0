package io.quern.jobs.vocab;

import io.quern.jobs.command.InputOptions;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which {@code vocab} and {@code encode} find text in their input. */
final class CorpusOptions {
  @Option(
      names = "--text-column",
      paramLabel = "NAME",
      description = "The column with the text, in JSON Lines, Parquet, CSV or a --table.")
  @Nullable String textColumn;

  @Option(
      names = "--skip-invalid",
      description =
          "Skip and count broken JSON lines, and words with bytes that are not in the encoding.")
  boolean skipInvalid;

  Corpus open(InputOptions.Input input, List<String> otherColumns) throws IOException {
    return Corpus.open(input, textColumn, otherColumns, skipInvalid);
  }
}
