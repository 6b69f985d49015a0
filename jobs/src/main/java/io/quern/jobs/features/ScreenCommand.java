package io.quern.jobs.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.core.boost.Sampler;
import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.features.binning.DriverTable;
import io.quern.jobs.features.screen.CodedColumn;
import io.quern.jobs.features.screen.ScreenReport;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.LibsvmReader;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "screen",
    description =
        "Learns whether a table predicts its target, from which features, and whether any leaks.")
public final class ScreenCommand extends PublishingCommand {
  @Mixin InputOptions input = new InputOptions();

  @Option(
      names = "--target",
      paramLabel = "COLUMN",
      description = "The column to predict. Default: label.")
  String target = LibsvmReader.LABEL;

  @Option(
      names = "--positive",
      paramLabel = "VALUE",
      description = "Predict this class against the rest.")
  @Nullable String positive;

  @Mixin FeatureFlags features = new FeatureFlags();

  @Option(
      names = "--group",
      paramLabel = "COLUMN",
      description = "Rows with the same value stay in one fold.")
  @Nullable String group;

  @Option(names = "--folds", paramLabel = "N", description = "Draw N stratified folds. Default: 5.")
  @Nullable Integer folds;

  @Option(
      names = "--fold-column",
      paramLabel = "COLUMN",
      description = "Use these folds. One named train means a single model.")
  @Nullable String foldColumn;

  @Option(
      names = "--fold-file",
      paramLabel = "FILE",
      description = "Use these folds, one a line, as for LIBSVM.")
  @Nullable String foldFile;

  @Option(
      names = "--holdout",
      paramLabel = "FOLDS",
      description = "Folds that are neither trained on nor scored.")
  List<String> holdout = new ArrayList<>();

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "A LightGBM setting, such as num_leaves=63. Repeatable.")
  Map<String, String> parameters = new TreeMap<>();

  @Option(
      names = "--sampler",
      paramLabel = "NAME",
      description = "Draws features for feature_fraction: fair (the default) or lightgbm.")
  Sampler sampler = Sampler.FAIR;

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    if (foldFile != null && (folds != null || foldColumn != null)) {
      throw JobFailure.usage("Give only one of --folds, --fold-column and --fold-file.");
    }
    ScreenOptions options = options();
    InputOptions.Input rows = input.locate(context, sources);
    FeatureFlags.Located located = features.locate(rows, sources);
    InputFile foldLines = foldFile == null ? null : sources.file("--fold-file", foldFile);
    return draft -> {
      CodedColumn given = new CodedColumn();
      if (foldLines != null) {
        FeatureFlags.forEachLine(rows, foldLines, given::add);
      }
      FeatureSource source = located.open(options.choice, Stream.of(target, group, foldColumn));
      return write(
          context, Screen.run(context, source, foldLines == null ? null : given, options), draft);
    };
  }

  private ScreenOptions options() {
    ScreenOptions.Builder options =
        new ScreenOptions.Builder(target, features.choice())
            .holdout(holdout.toArray(String[]::new))
            .sampler(sampler);
    Optional.ofNullable(positive).ifPresent(options::positive);
    Optional.ofNullable(group).ifPresent(options::group);
    Optional.ofNullable(folds).ifPresent(options::folds);
    Optional.ofNullable(foldColumn).ifPresent(options::foldColumn);
    parameters.forEach(options::param);
    return options.build();
  }

  private static Outcome write(JobContext context, ScreenResult result, Draft draft)
      throws IOException {
    context.phase("Writing the tables");
    for (DriverTable table : result.verdict.tables()) {
      table.write(draft);
    }
    for (Map.Entry<String, String> model : result.models().entrySet()) {
      try (OutputStream file =
          draft.create("models/fold-" + Draft.fileName(model.getKey()) + ".txt")) {
        file.write(model.getValue().getBytes(UTF_8));
      }
    }
    return new Outcome(result.summary(), ScreenReport.of(result.verdict));
  }
}
