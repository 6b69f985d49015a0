package io.quern.jobs.features.screen;

import io.quern.core.boost.LeakFinder;
import io.quern.core.boost.Metrics;
import io.quern.jobs.output.OutputTable;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** What a screen found, as its tables, models, summary and warnings. */
public final class Verdict {
  private static final StructType MASKS =
      new StructType()
          .add("fold", DataTypes.StringType, false)
          .add("tree", DataTypes.IntegerType, false)
          .add("features", DataTypes.createArrayType(DataTypes.IntegerType, false), false);

  /** More warnings than this would bury the others. The report lists every leak. */
  private static final int LEAKS_WARNED = 10;

  private static final int TOP_FEATURES = 5;

  public final TrainingData data;
  public final Scores scores;
  public final Importance importance;
  final List<LeakFinder.Leak> leaks;
  public final List<String> names;

  public Verdict(
      TrainingData data, Scores scores, Importance importance, List<LeakFinder.Leak> leaks) {
    this.data = data;
    this.scores = scores;
    this.importance = importance;
    this.leaks = leaks;
    this.names = data.layout().names();
  }

  /** Each model in LightGBM's text format, by the name of its fold. */
  public Map<String, String> models() {
    Map<String, String> models = new LinkedHashMap<>();
    scores.fits.forEach(
        fit -> models.put(scores.folds.name(fit.fold()), fit.model().toLightGbm(names)));
    return Collections.unmodifiableMap(models);
  }

  /** The figures of the manifest's summary. A metric there is its mean over the folds. */
  public Map<String, Object> summary() {
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("rows", data.table().rows());
    summary.put("features", names.size());
    summary.put("flocks", data.layout().plan().flocks());
    summary.put("objective", scores.target.objective.name().toLowerCase(Locale.ROOT));
    if (!scores.target.classes.isEmpty()) {
      summary.put("classes", scores.target.classes);
    }
    summary.put("folds", scores.scored.size());
    for (String metric : scores.metricNames()) {
      if (scores.values(metric).length > 0) {
        summary.put(metric, Metrics.mean(scores.values(metric)));
      }
    }
    summary.put(
        "top_features", importance.used().limit(TOP_FEATURES).mapToObj(names::get).toList());
    summary.put("leaks", leaks.stream().map(this::namesOf).toList());
    return Collections.unmodifiableMap(summary);
  }

  public List<OutputTable> tables() {
    return List.of(
        scores.table(),
        scores.predictions(data.labels().ids),
        importance.table(names),
        maskTable(),
        data.layout().table());
  }

  List<String> namesOf(LeakFinder.Leak leak) {
    return leak.features().stream().map(names::get).toList();
  }

  static String metricName(String metric) {
    return switch (metric) {
      case "r2" -> "R²";
      case "rank_r2" -> "R² on ranks";
      case "logloss" -> "Log loss";
      case "accuracy" -> "Accuracy";
      default -> metric.toUpperCase(Locale.ROOT);
    };
  }

  public OutputTable maskTable() {
    Function<CrossValidation.Fit, Stream<Row>> rows =
        fit ->
            IntStream.range(0, fit.model().trees())
                .mapToObj(
                    tree ->
                        RowFactory.create(
                            scores.folds.name(fit.fold()), tree, fit.model().mask(tree)));
    return OutputTable.onDriver("masks", MASKS, () -> scores.fits.stream().flatMap(rows));
  }

  public void warn(JobContext context) {
    for (LeakFinder.Leak leak : leaks.subList(0, Math.min(LEAKS_WARNED, leaks.size()))) {
      context.warn(
          "Possible leak: %s predicts the target with a held-out %s of %s. Check that it is known before the target is."
              .formatted(
                  namesOf(leak).stream().map(Texts::quote).collect(Collectors.joining(" with ")),
                  metricName(leak.metric()),
                  Values.show(leak.score())));
    }
    if (leaks.size() > LEAKS_WARNED) {
      context.warn(
          "There are %d possible leaks in all. The summary lists them.".formatted(leaks.size()));
    }
    int undefined = scores.scored.size() - scores.values(scores.metricNames().get(0)).length;
    if (undefined > 0) {
      context.warn(
          "AUC is undefined in %s with only one class, and its mean leaves those out."
              .formatted(Texts.count(undefined, "fold")));
    }
    if (importance.used().findAny().isEmpty()) {
      context.warn(
          "No model found a split, so each predicts a constant. On a small table, lower --param min_data_in_leaf.");
    }
  }
}
