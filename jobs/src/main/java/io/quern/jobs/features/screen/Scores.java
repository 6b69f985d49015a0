package io.quern.jobs.features.screen;

import io.quern.core.boost.Objective;
import io.quern.core.boost.Targets;
import io.quern.core.judge.Metrics;
import io.quern.jobs.output.OutputTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The held-out predictions, and their metrics fold by fold, beside those of a constant. */
public final class Scores {
  private static final StructType SCHEMA =
      new StructType()
          .add("fold", DataTypes.StringType, false)
          .add("metric", DataTypes.StringType, false)
          .add("value", DataTypes.DoubleType)
          .add("constant", DataTypes.DoubleType);

  /**
   * One scored fold.
   *
   * @param predictions by output and then row
   * @param constant the scores of always predicting the mean of the model's training rows
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Fold(
      String name,
      int[] rows,
      Targets truth,
      double[][] predictions,
      Map<Metric, Double> model,
      Map<Metric, Double> constant) {}

  final Target target;
  final List<Fold> scored = new ArrayList<>();

  public Scores(Target target, FoldRoles folds, List<Fit> fits) {
    this.target = target;
    fits.stream().filter(Fit::isScored).forEach(fit -> add(fit, folds));
  }

  /** The type of the column {@code prediction}. */
  public static DataType predictionType(Objective objective) {
    return objective == Objective.MULTICLASS
        ? DataTypes.createArrayType(DataTypes.DoubleType, false)
        : DataTypes.DoubleType;
  }

  /** One row's cell in that column. */
  public static Object prediction(double[][] predictions, int row) {
    return predictions.length == 1
        ? (Object) predictions[0][row]
        : Arrays.stream(predictions).mapToDouble(output -> output[row]).toArray();
  }

  List<Metric> metrics() {
    return Metric.of(target.objective);
  }

  /** The mean over the folds that define it. */
  double mean(Metric metric, Function<Fold, Map<Metric, Double>> whose) {
    return Metrics.meanOfDefined(
        scored.stream()
            .mapToDouble(fold -> whose.apply(fold).getOrDefault(metric, Double.NaN))
            .toArray());
  }

  OutputTable table() {
    return OutputTable.onDriver("scores", SCHEMA, () -> scored.stream().flatMap(Scores::rows));
  }

  /** Ids are the given ones, or else the rows' numbers. */
  OutputTable predictions(CodedColumn ids) {
    StructType schema =
        new StructType()
            .add("id", ids.rows() == 0 ? DataTypes.LongType : DataTypes.StringType, false)
            .add("fold", DataTypes.StringType, false)
            .add("target", DataTypes.DoubleType, false)
            .add("prediction", predictionType(target.objective), false);
    Function<Fold, Stream<Row>> rows =
        fold ->
            IntStream.range(0, fold.rows.length)
                .mapToObj(
                    i ->
                        RowFactory.create(
                            ids.rows() == 0 ? (Object) (long) fold.rows[i] : ids.get(fold.rows[i]),
                            fold.name,
                            fold.truth.value(i),
                            prediction(fold.predictions, i)));
    return OutputTable.onDriver("predictions", schema, () -> scored.stream().flatMap(rows));
  }

  private void add(Fit fit, FoldRoles folds) {
    double[] means = target.truth.pick(folds.rows(fit.role().learned)).means(fit.model().options());
    int[] predictedRows = folds.rows(fit.role().scored);
    for (int fold : fit.role().scored) {
      int[] places =
          IntStream.range(0, predictedRows.length)
              .filter(i -> folds.foldOf(predictedRows[i]) == fold)
              .toArray();
      int[] rows = Arrays.stream(places).map(i -> predictedRows[i]).toArray();
      Targets truth = target.truth.pick(rows);
      double[][] predictions =
          Arrays.stream(fit.predictions())
              .map(output -> Targets.pick(output, places))
              .toArray(double[][]::new);
      double[][] constant = new double[means.length][rows.length];
      IntStream.range(0, means.length)
          .forEach(output -> Arrays.fill(constant[output], means[output]));
      scored.add(
          new Fold(
              folds.name(fold),
              rows,
              truth,
              predictions,
              Metric.all(target.objective, truth, predictions),
              Metric.all(target.objective, truth, constant)));
    }
  }

  private static Stream<Row> rows(Fold fold) {
    return fold.model.entrySet().stream()
        .map(
            score ->
                RowFactory.create(
                    fold.name,
                    score.getKey().key(),
                    Metric.orNull(score.getValue()),
                    Metric.orNull(fold.constant.getOrDefault(score.getKey(), Double.NaN))));
  }
}
