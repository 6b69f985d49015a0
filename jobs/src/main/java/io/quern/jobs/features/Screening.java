package io.quern.jobs.features;

import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Booster;
import io.quern.core.boost.LeakFinder;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Trial;
import io.quern.core.flock.FlockTable;
import io.quern.jobs.features.screen.BoostSettings;
import io.quern.jobs.features.screen.CodedColumn;
import io.quern.jobs.features.screen.CrossValidation;
import io.quern.jobs.features.screen.FoldRoles;
import io.quern.jobs.features.screen.Importance;
import io.quern.jobs.features.screen.RowLabels;
import io.quern.jobs.features.screen.Scores;
import io.quern.jobs.features.screen.Target;
import io.quern.jobs.features.screen.TrainingData;
import io.quern.jobs.features.screen.Verdict;
import io.quern.jobs.features.source.Feature;
import io.quern.jobs.features.source.FeatureChoice;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.input.table.LookAlikes;
import io.quern.jobs.option.Options;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The work of {@code screen}. Executors sample, bin and pack the table; the driver holds it packed
 * and makes the folds; each model is then one task.
 */
final class Screening {
  /** More folds would not change whether a score is near 1. */
  private static final int LEAK_TRIALS = 5;

  /** Each row's target and fold, in a task. */
  private static final int SHARED_BYTES_PER_ROW = 12;

  private Screening() {}

  /** The fold file, if there is one, has a fold for each row. */
  static Verdict run(
      JobContext context, FeatureSource source, @Nullable CodedColumn foldFile, Options options) {
    FeatureChoice choice = FeatureFlags.choice(options);
    BoostSettings parameters = ScreenDefinition.parameters(options);
    RowLabels.Columns columns =
        new RowLabels.Columns(
            source,
            options.get(ScreenDefinition.TARGET),
            choice.id,
            options.find(ScreenDefinition.GROUP),
            options.find(ScreenDefinition.FOLD_COLUMN));
    requireReadableTarget(source, columns.target, options);
    context.phase("Finding the bins");
    FeatureSource.Sample sample = source.sample(choice, columns.carried());
    List<int[]> constraints = parameters.constraints(Feature.names(sample.features()));
    TrainingData data = TrainingData.from(context, source, sample, columns, parameters.maxBin());

    context.phase("Making the folds");
    Target target =
        Target.of(
            context,
            data.labels(),
            parameters.objective().orElse(null),
            options.find(ScreenDefinition.POSITIVE));
    FoldRoles folds = folds(data, target, foldFile, options);
    warnOfDoubtfulColumns(context, data);
    BoostOptions boosting =
        parameters
            .options()
            .objective(target.objective)
            .numClass(Math.max(2, target.classes.size()))
            .interactionConstraints(constraints)
            .sampler(options.get(ScreenDefinition.SAMPLER))
            .build();

    context.phase("Training " + Texts.count(folds.models().size(), "model"));
    List<CrossValidation.Fit> fits = train(context, data, target, folds, boosting);
    Importance importance = new Importance(fits);

    context.phase("Looking for leaks");
    List<LeakFinder.Leak> leaks = leaks(data.table(), target, folds, importance, boosting);
    Verdict verdict = new Verdict(data, new Scores(target, folds, fits), importance, leaks);
    verdict.warn(context);
    return verdict;
  }

  /** One stray word must not turn a column of prices into a thousand classes. */
  private static void requireReadableTarget(FeatureSource source, String target, Options options) {
    Optional<String> why = source.whyNotNumeric(target);
    boolean classes =
        options.has(ScreenDefinition.POSITIVE)
            || ScreenDefinition.parameters(options).objective().orElse(Objective.REGRESSION)
                != Objective.REGRESSION;
    if (why.isPresent() && !classes) {
      throw JobFailure.badInput(
          why.get()
              + " If these are classes, add --param objective=multiclass. If not, mend the cell.");
    }
  }

  private static FoldRoles folds(
      TrainingData data, Target target, @Nullable CodedColumn foldFile, Options options) {
    if (foldFile != null && foldFile.rows() != data.table().rows()) {
      throw JobFailure.badInput(
          "--fold-file has %s, and the input has %s. Give one fold a row."
              .formatted(
                  Texts.count(foldFile.rows(), "line"), Texts.count(data.table().rows(), "row")));
    }
    return foldFile == null && !options.has(ScreenDefinition.FOLD_COLUMN)
        ? FoldRoles.drawn(
            target,
            data.labels(),
            options.get(ScreenDefinition.FOLDS),
            options.get(FeatureFlags.SEED),
            options.get(ScreenDefinition.HOLDOUT))
        : FoldRoles.given(
            foldFile == null ? data.labels().folds : foldFile,
            data.labels(),
            options.get(ScreenDefinition.HOLDOUT));
  }

  private static void warnOfDoubtfulColumns(JobContext context, TrainingData data) {
    RowLabels labels = data.labels();
    if (labels.columns.fold == null && data.layout().names().contains("fold")) {
      context.warn(
          "The column 'fold' is taken as a feature. To score on those folds, add --fold-column fold.");
    }
    int repeated = labels.ids.rows() - labels.ids.distinct().size();
    if (repeated > 0 && labels.columns.group == null) {
      context.warn(
          "An earlier row's id is repeated in %s. If rows with one id belong together, name it with --group."
              .formatted(Texts.count(repeated, "row")));
    }
    if (labels.columns.group != null) {
      List<String> groups = labels.groups.distinct();
      long[] rows = new long[groups.size()];
      Arrays.stream(labels.groups.codes()).forEach(group -> rows[group]++);
      LookAlikes.checkIds(
          context,
          labels.columns.group,
          IntStream.range(0, rows.length).toArray(),
          groups::get,
          rows);
    }
    LookAlikes.checkNames(context, labels.folds.distinct(), "fold name");
  }

  private static List<CrossValidation.Fit> train(
      JobContext context, TrainingData data, Target target, FoldRoles folds, BoostOptions options) {
    data.requireRoomFor(options.outputs());
    int rows = data.table().rows();
    // A broadcast is held both as bytes and as objects, and a task copies its own rows once more.
    long sharedBytes = 2 * (data.tableBytes() + (long) SHARED_BYTES_PER_ROW * rows);
    long taskBytes =
        data.tableBytes()
            + Booster.bytesNeeded(data.layout().plan(), rows, data.hotCells(), options);
    return CrossValidation.run(
        context, data.table(), target, folds, options, sharedBytes, taskBytes);
  }

  private static List<LeakFinder.Leak> leaks(
      FlockTable table,
      Target target,
      FoldRoles folds,
      Importance importance,
      BoostOptions options) {
    UnaryOperator<int[]> thin = rows -> LeakFinder.thin(rows, target.values, options);
    List<Trial> trials =
        folds.models().stream()
            .limit(LEAK_TRIALS)
            .map(
                model ->
                    Trial.of(
                        table,
                        target.values,
                        thin.apply(folds.trainingRows(model)),
                        thin.apply(folds.scoredRows(model))))
            .toList();
    return LeakFinder.find(trials, importance.used().toArray(), options);
  }
}
