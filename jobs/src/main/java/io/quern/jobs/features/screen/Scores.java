package io.quern.jobs.features.screen;

import io.quern.core.boost.Metrics;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Trial;
import io.quern.jobs.output.OutputTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The held-out predictions, and their metrics fold by fold. */
public final class Scores {
  private static final StructType SCHEMA =
      new StructType()
          .add("fold", DataTypes.StringType, false)
          .add("metric", DataTypes.StringType, false)
          .add("value", DataTypes.DoubleType);

  /** One scored fold. Predictions are by output and then row, and an undefined metric is NaN. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Fold(
      String name,
      int[] rows,
      double[] targets,
      double[][] predictions,
      Map<String, Double> metrics) {}

  public final Target target;
  public final FoldRoles folds;
  final List<CrossValidation.Fit> fits;
  final List<Fold> scored = new ArrayList<>();

  public Scores(Target target, FoldRoles folds, List<CrossValidation.Fit> fits) {
    this.target = target;
    this.folds = folds;
    this.fits = fits;
    for (CrossValidation.Fit fit : fits) {
      int[] predictedRows = folds.scoredRows(fit.fold());
      for (int fold : folds.scoredBy(fit.fold())) {
        int[] places =
            IntStream.range(0, predictedRows.length)
                .filter(i -> folds.foldOf(predictedRows[i]) == fold)
                .toArray();
        int[] rows = Arrays.stream(places).map(i -> predictedRows[i]).toArray();
        double[] targets = Trial.pick(target.values, rows);
        double[][] predictions =
            Arrays.stream(fit.predictions())
                .map(output -> Trial.pick(output, places))
                .toArray(double[][]::new);
        scored.add(
            new Fold(folds.name(fold), rows, targets, predictions, metrics(targets, predictions)));
      }
    }
  }

  /** The main one first. */
  List<String> metricNames() {
    return List.copyOf(scored.get(0).metrics.keySet());
  }

  /** A metric's values in the folds that define it. */
  public double[] values(String metric) {
    return scored.stream()
        .mapToDouble(fold -> fold.metrics.getOrDefault(metric, Double.NaN))
        .filter(Double::isFinite)
        .toArray();
  }

  public OutputTable table() {
    return OutputTable.onDriver("scores", SCHEMA, () -> scored.stream().flatMap(Scores::rows));
  }

  /** Ids are the given ones, or else the rows' numbers. */
  public OutputTable predictions(CodedColumn ids) {
    boolean several = target.objective == Objective.MULTICLASS;
    StructType schema =
        new StructType()
            .add("id", ids.rows() == 0 ? DataTypes.LongType : DataTypes.StringType, false)
            .add("fold", DataTypes.StringType, false)
            .add("target", DataTypes.DoubleType, false)
            .add(
                "prediction",
                several
                    ? DataTypes.createArrayType(DataTypes.DoubleType, false)
                    : DataTypes.DoubleType,
                false);
    Function<Fold, Stream<Row>> rows =
        fold ->
            IntStream.range(0, fold.rows.length)
                .mapToObj(
                    i ->
                        RowFactory.create(
                            ids.rows() == 0 ? (Object) (long) fold.rows[i] : ids.get(fold.rows[i]),
                            fold.name,
                            fold.targets[i],
                            several
                                ? Arrays.stream(fold.predictions)
                                    .mapToDouble(output -> output[i])
                                    .toArray()
                                : fold.predictions[0][i]));
    return OutputTable.onDriver("predictions", schema, () -> scored.stream().flatMap(rows));
  }

  private static Stream<Row> rows(Fold fold) {
    return fold.metrics.entrySet().stream()
        .map(
            metric ->
                RowFactory.create(
                    fold.name,
                    metric.getKey(),
                    metric.getValue().isNaN() ? null : metric.getValue()));
  }

  private Map<String, Double> metrics(double[] targets, double[][] predictions) {
    Map<String, Double> metrics = new LinkedHashMap<>();
    if (target.objective == Objective.REGRESSION) {
      metrics.put("rmse", Metrics.rmse(targets, predictions[0]));
      metrics.put("mae", Metrics.mae(targets, predictions[0]));
    } else {
      metrics.put("auc", Metrics.auc(targets, predictions));
      metrics.put("logloss", Metrics.logLoss(targets, predictions));
      metrics.put("accuracy", Metrics.accuracy(targets, predictions));
    }
    return metrics;
  }
}
