package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Booster;
import io.quern.core.boost.LeakFinder;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Trial;
import io.quern.core.flock.FlockTable;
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
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.TableSource;
import io.quern.jobs.input.LookAlikes;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Learns whether a table predicts its target: cross-validated boosting, the features that matter,
 * and any that give the answer away. Executors sample, bin and pack the table; the driver holds it
 * packed and makes the folds; each model is then one task. A mistake of the caller's is a {@link
 * JobFailure}.
 */
@PublicApi
public final class Screen {
  /** More folds would not change whether a score is near 1. */
  private static final int LEAK_TRIALS = 5;

  /** Each row's target and fold, in a task. */
  private static final int SHARED_BYTES_PER_ROW = 12;

  private Screen() {}

  public static ScreenResult run(Dataset<Row> rows, ScreenOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context ->
            run(
                context,
                new TableSource(context, Table.of(rows, options.choice.missing)),
                null,
                options));
  }

  /** The fold file, if there is one, has a fold for each row. */
  static ScreenResult run(
      JobContext context,
      FeatureSource source,
      @Nullable CodedColumn foldFile,
      ScreenOptions options) {
    RowLabels.Columns columns =
        new RowLabels.Columns(
            source, options.target, options.choice.id, options.group, options.foldColumn);
    requireReadableTarget(source, columns.target, options);
    context.phase("Finding the bins");
    FeatureSource.Sample sample = source.sample(options.choice, columns.carried());
    List<int[]> constraints = options.parameters.constraints(Feature.names(sample.features()));
    TrainingData data =
        TrainingData.from(context, source, sample, columns, options.parameters.maxBin());

    context.phase("Making the folds");
    Target target =
        Target.of(
            context, data.labels(), options.parameters.objective().orElse(null), options.positive);
    FoldRoles folds = folds(data, target, foldFile, options);
    warnOfDoubtfulColumns(context, data);
    BoostOptions boosting =
        options
            .parameters
            .options()
            .objective(target.objective)
            .numClass(Math.max(2, target.classes.size()))
            .interactionConstraints(constraints)
            .sampler(options.sampler)
            .build();

    context.phase("Training " + Texts.count(folds.models().size(), "model"));
    List<CrossValidation.Fit> fits = train(context, data, target, folds, boosting);
    Importance importance = new Importance(fits);

    context.phase("Looking for leaks");
    List<LeakFinder.Leak> leaks = leaks(data.table(), target, folds, importance, boosting);
    Verdict verdict = new Verdict(data, new Scores(target, folds, fits), importance, leaks);
    verdict.warn(context);
    return new ScreenResult(context, verdict);
  }

  /** One stray word must not turn a column of prices into a thousand classes. */
  private static void requireReadableTarget(
      FeatureSource source, String target, ScreenOptions options) {
    Optional<String> why = source.whyNotNumeric(target);
    boolean classes =
        options.positive != null
            || options.parameters.objective().orElse(Objective.REGRESSION) != Objective.REGRESSION;
    if (why.isPresent() && !classes) {
      throw JobFailure.badInput(
          why.get()
              + " If these are classes, add --param objective=multiclass. If not, mend the cell.");
    }
  }

  private static FoldRoles folds(
      TrainingData data, Target target, @Nullable CodedColumn foldFile, ScreenOptions options) {
    if (foldFile != null && foldFile.rows() != data.table().rows()) {
      throw JobFailure.badInput(
          "--fold-file has %s, and the input has %s. Give one fold a row."
              .formatted(
                  Texts.count(foldFile.rows(), "line"), Texts.count(data.table().rows(), "row")));
    }
    return foldFile == null && options.foldColumn == null
        ? FoldRoles.drawn(
            target, data.labels(), options.folds, options.choice.seed, options.holdout)
        : FoldRoles.given(
            foldFile == null ? data.labels().folds : foldFile, data.labels(), options.holdout);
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
