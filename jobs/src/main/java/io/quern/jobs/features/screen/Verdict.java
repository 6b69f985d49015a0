package io.quern.jobs.features.screen;

import io.quern.jobs.features.binning.BinCounts;
import io.quern.jobs.output.OutputFile;
import io.quern.jobs.output.OutputTable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What a screen found, as its tables, models and summary.
 *
 * @param tuning null if no settings were searched
 */
public record Verdict(
    TrainingData data,
    FoldRoles folds,
    List<Fit> fits,
    Scores scores,
    Importance importance,
    TargetLeaks leaks,
    @Nullable Tuning tuning) {
  // The summary's keys that predict reads.
  public static final String CLASSES = "classes";
  public static final String ID_COLUMN = "id_column";
  public static final String MEAN_WEIGHT = "mean_weight";

  private static final StructType MASKS =
      new StructType()
          .add("fold", DataTypes.StringType, false)
          .add("tree", DataTypes.IntegerType, false)
          .add("features", DataTypes.createArrayType(DataTypes.IntegerType, false), false);

  private static final int TOP_FEATURES = 5;

  /** The file of a fold's model, or given null, of the refit. */
  public static String modelFile(@Nullable String fold) {
    return fold == null ? "models/refit.txt" : "models/fold-" + OutputFile.safeName(fold) + ".txt";
  }

  /** The folds' models in LightGBM's text format, by the names of their folds. */
  public Map<String, String> models() {
    Map<String, String> models = new LinkedHashMap<>();
    fits.stream()
        .filter(Fit::isScored)
        .forEach(fit -> models.put(Objects.requireNonNull(fit.role().name), text(fit)));
    return Collections.unmodifiableMap(models);
  }

  public Optional<String> refit() {
    return fits.stream().filter(fit -> !fit.isScored()).findFirst().map(this::text);
  }

  public List<OutputFile> files() {
    return fits.stream()
        .map(fit -> OutputFile.text(modelFile(fit.role().name), out -> out.write(text(fit))))
        .toList();
  }

  /** A metric is its mean over the folds. */
  public Map<String, Object> summary() {
    List<String> names = data.layout().names();
    Target target = scores.target;
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("rows", data.table().rows());
    if (folds.purgedRows() > 0) {
      summary.put("purged_rows", folds.purgedRows());
    }
    if (target.truth.isWeighted()) {
      summary.put(MEAN_WEIGHT, target.truth.totalWeight() / target.truth.rows());
    }
    Optional.ofNullable(data.labels().columns.id).ifPresent(id -> summary.put(ID_COLUMN, id));
    summary.put("features", names.size());
    summary.put("flocks", data.layout().plan().flocks());
    summary.put("objective", target.objective.name().toLowerCase(Locale.ROOT));
    if (!target.classes.isEmpty()) {
      summary.put(CLASSES, target.classes);
    }
    summary.put("folds", scores.scored.size());
    scores
        .metrics()
        .forEach(
            metric -> putDefined(summary, metric.key(), scores.mean(metric, Scores.Fold::model)));
    scores.metrics().stream()
        .filter(metric -> metric != Metric.AUC)
        .forEach(
            metric ->
                putDefined(
                    summary,
                    "constant_" + metric.key(),
                    scores.mean(metric, Scores.Fold::constant)));
    summary.put(
        "top_by_permutation",
        importance
            .byPermutation()
            .filter(f -> importance.rise(f) > 0)
            .limit(TOP_FEATURES)
            .mapToObj(names::get)
            .toList());
    summary.put(
        "top_features", importance.byGain().limit(TOP_FEATURES).mapToObj(names::get).toList());
    summary.put("leaks", leaks.found.leaks().stream().map(leaks::namesOf).toList());
    return Collections.unmodifiableMap(summary);
  }

  public List<OutputTable> tables() {
    Stream<OutputTable> always =
        Stream.of(
            scores.table(),
            scores.predictions(data.labels().ids),
            importance.table(data.layout().names(), leaks.found.alone()),
            OutputTable.onDriver(
                "masks", MASKS, () -> fits.stream().filter(Fit::isScored).flatMap(Verdict::masks)),
            data.layout().table(),
            BinCounts.table(data.table(), folds.learnedRows()));
    return Stream.concat(always, Stream.ofNullable(tuning).map(Tuning::table)).toList();
  }

  private String text(Fit fit) {
    return fit.model().toLightGbm(data.layout().names());
  }

  private static Stream<Row> masks(Fit fit) {
    return IntStream.range(0, fit.model().trees())
        .mapToObj(tree -> RowFactory.create(fit.role().name, tree, fit.model().mask(tree)));
  }

  private static void putDefined(Map<String, Object> summary, String key, double score) {
    if (Double.isFinite(score)) {
      summary.put(key, score);
    }
  }
}
