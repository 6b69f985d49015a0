package io.quern.jobs.features;

import io.quern.core.boost.Objective;
import io.quern.core.boost.Sampler;
import io.quern.jobs.entry.JobDefinition;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.entry.Sources;
import io.quern.jobs.features.screen.BoostSettings;
import io.quern.jobs.features.screen.CodedColumn;
import io.quern.jobs.features.screen.FoldRoles;
import io.quern.jobs.features.screen.ScreenReport;
import io.quern.jobs.features.screen.Verdict;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.LibsvmReader;
import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.output.OutputFile;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The options of {@code screen}, and what it reads and gives. {@link Screening} does the work. */
public final class ScreenDefinition implements JobDefinition {
  static final Option<String> TARGET =
      Option.column("target", "The column to predict.").withDefault(LibsvmReader.LABEL);
  static final Option<String> POSITIVE =
      Option.text("positive", "VALUE", "Predict this class against the rest.");
  static final Option<String> GROUP =
      Option.column("group", "Rows with the same value stay in one fold.");
  static final Option<Integer> FOLDS =
      Option.integer("folds", "Draw N stratified folds, unless folds are given.")
          .must("be from 2 to " + FoldRoles.MOST, count -> count >= 2 && count <= FoldRoles.MOST)
          .withFallback(5);
  static final Option<String> FOLD_COLUMN =
      Option.column("fold-column", "Use these folds. One named train means a single model.");
  static final Option<String> FOLD_FILE =
      Option.path("fold-file", "FILE", "Use these folds, one a line, as for LIBSVM.");
  static final Option<List<String>> HOLDOUT =
      Option.text("holdout", "FOLDS", "Folds that are neither trained on nor scored.").repeated();
  static final Option<Map<String, String>> PARAM =
      Option.pairs("param", "NAME=VALUE", "A LightGBM setting, such as num_leaves=63.");
  static final Option<Sampler> SAMPLER =
      Option.choice("sampler", Sampler.class, "How features are drawn for feature_fraction.")
          .withDefault(Sampler.FAIR);

  @Override
  public String name() {
    return "screen";
  }

  @Override
  public String description() {
    return "Learns whether a table predicts its target, from which features, and whether any leaks.";
  }

  @Override
  public List<Option<?>> options() {
    return FeatureFlags.after(
        TARGET, POSITIVE, GROUP, FOLDS, FOLD_COLUMN, FOLD_FILE, HOLDOUT, PARAM, SAMPLER);
  }

  @Override
  public void check(Options options) {
    BoostSettings parameters = parameters(options);
    if (options.has(FOLD_FILE) && options.hasAny(FOLDS, FOLD_COLUMN)) {
      throw JobFailure.usage("Give only one of --folds, --fold-column and --fold-file.");
    } else if (options.has(FOLDS) && options.has(FOLD_COLUMN)) {
      throw JobFailure.usage("Give --folds or --fold-column, not both.");
    } else if (options.has(POSITIVE)
        && parameters.objective().orElse(Objective.BINARY) != Objective.BINARY) {
      throw JobFailure.usage(
          "--positive means one class against the rest, so it needs objective=binary.");
    }
  }

  @Override
  public Work prepare(JobContext context, Options options, Sources sources) throws IOException {
    Input input = sources.input();
    FeatureFlags.Located located = FeatureFlags.locate(input, options, sources);
    InputFile foldLines = sources.file(FOLD_FILE);
    return () -> {
      CodedColumn given = new CodedColumn();
      if (foldLines != null) {
        FeatureFlags.forEachLine(input, foldLines, given::add);
      }
      FeatureSource source =
          located.open(
              FeatureFlags.choice(options),
              Stream.of(options.get(TARGET), options.find(GROUP), options.find(FOLD_COLUMN)));
      Verdict verdict = Screening.run(context, source, foldLines == null ? null : given, options);

      Outcome outcome =
          Outcome.of(verdict.summary(), () -> ScreenReport.of(verdict)).detail(verdict);
      verdict.tables().forEach(outcome::table);
      verdict
          .models()
          .forEach(
              (fold, model) ->
                  outcome.file(
                      OutputFile.text(
                          "models/fold-" + OutputFile.safeName(fold) + ".txt",
                          text -> text.write(model))));
      return outcome;
    };
  }

  static BoostSettings parameters(Options options) {
    Map<String, String> stripped = new TreeMap<>(options.get(PARAM));
    stripped.replaceAll((name, value) -> value.strip());
    return new BoostSettings(stripped);
  }
}
