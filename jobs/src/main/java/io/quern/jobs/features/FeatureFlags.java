package io.quern.jobs.features;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Sources;
import io.quern.jobs.features.source.FeatureChoice;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.LibsvmSource;
import io.quern.jobs.features.source.TableSource;
import io.quern.jobs.input.Format;
import io.quern.jobs.input.Formats;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.LineReader;
import io.quern.jobs.input.Piece;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what the features are, as a picocli mixin. */
final class FeatureFlags {
  @Option(
      names = "--id",
      paramLabel = "COLUMN",
      description = "Names each row. Default: its number, from 0.")
  @Nullable String id;

  @Option(names = "--drop", paramLabel = "COLUMNS", description = "Columns that are not features.")
  List<String> drop = new ArrayList<>();

  @Option(
      names = "--categorical",
      paramLabel = "COLUMNS",
      description = "Categories, beside the text columns.")
  List<String> categorical = new ArrayList<>();

  @Option(
      names = "--numeric",
      paramLabel = "COLUMNS",
      description = "Numbers that are stored as text.")
  List<String> numeric = new ArrayList<>();

  @Option(
      names = "--missing",
      paramLabel = "TEXT",
      description = "Another spelling of a missing value, such as '?'. Repeatable.")
  List<String> missing = new ArrayList<>();

  @Option(
      names = "--feature-names",
      paramLabel = "FILE",
      description = "For LIBSVM: a name a line, from the first index. Default: f1, f2 and so on.")
  @Nullable String featureNames;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Picks the sample for the bins, and any folds. Default: 0.")
  long seed;

  /** An input that is listed but not yet read. */
  interface Located {
    /** Opens it, given the columns that the job's own flags name. */
    FeatureSource open(FeatureChoice choice, Stream<@Nullable String> named) throws IOException;
  }

  FeatureChoice choice() {
    FeatureChoice choice = new FeatureChoice();
    choice.id = id;
    choice.drop = drop;
    choice.categorical = categorical;
    choice.numeric = numeric;
    choice.missing = missing;
    choice.seed = seed;
    return choice;
  }

  Located locate(InputOptions.Input input, Sources sources) throws IOException {
    JobContext context = input.context();
    boolean libsvm =
        !input.files().isEmpty()
            && Formats.of(input.files(), input.options(), Format.CSV) == Format.LIBSVM;
    if (!libsvm) {
      if (featureNames != null) {
        throw JobFailure.usage(
            "--feature-names is for LIBSVM input. A table names its own columns.");
      }
      return (choice, named) ->
          new TableSource(
              context,
              input.table(input.options().naming(choice.named(named)).withMissing(choice.missing)));
    }
    if (input.options().where() != null) {
      throw JobFailure.usage("--where needs a table, and the input is LIBSVM.");
    }
    InputFile names = featureNames == null ? null : sources.file("--feature-names", featureNames);
    return (choice, named) -> {
      List<String> lines = new ArrayList<>();
      if (names != null) {
        forEachLine(input, names, lines::add);
      }
      return new LibsvmSource(
          context, input.files(), input.options().withMissing(choice.missing), lines);
    };
  }

  /** Reads a side file of one name a line. Blank lines may only end it. */
  static void forEachLine(InputOptions.Input input, InputFile file, Consumer<String> action)
      throws IOException {
    try (LineReader lines =
        new LineReader(input.context().storage(), Piece.whole(file), input.options())) {
      boolean ended = false;
      for (String line = lines.next(); line != null; line = lines.next()) {
        if (line.isBlank()) {
          ended = true;
        } else if (ended) {
          throw lines.bad("a blank line stands above this one. Give one name on every line.");
        } else {
          action.accept(line.strip());
        }
      }
    }
  }
}
