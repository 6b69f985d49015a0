package io.quern.jobs.features.screen;

import io.quern.core.boost.Objective;
import io.quern.core.boost.Targets;
import io.quern.core.judge.Metrics;
import io.quern.core.judge.Ranking;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scores of predictions, as tables and reports name them. */
public enum Metric {
  AUC("AUC"),
  LOGLOSS("Log loss"),
  ACCURACY("Accuracy"),
  AVERAGE_PRECISION("Average precision"),
  RMSE("RMSE"),
  MAE("MAE");

  public final String label;

  Metric(String label) {
    this.label = label;
  }

  /** The main one first. */
  public static List<Metric> of(Objective objective) {
    return objective == Objective.REGRESSION
        ? List.of(RMSE, MAE)
        : List.of(AUC, LOGLOSS, ACCURACY, AVERAGE_PRECISION);
  }

  /** What training lowers. */
  static Metric loss(Objective objective) {
    return objective == Objective.REGRESSION ? RMSE : LOGLOSS;
  }

  /** Predictions are by output and then row. An undefined metric is NaN. */
  static Map<Metric, Double> all(Objective objective, Targets truth, double[][] predictions) {
    Map<Metric, Double> scores = new EnumMap<>(Metric.class);
    if (objective == Objective.REGRESSION) {
      scores.put(RMSE, Metrics.rmse(truth, predictions[0]));
      scores.put(MAE, Metrics.mae(truth, predictions[0]));
    } else {
      List<Ranking> classes = Ranking.ofClasses(truth, predictions);
      scores.put(AUC, Metrics.meanOfClasses(classes, Ranking::auc));
      scores.put(LOGLOSS, Metrics.logLoss(truth, predictions));
      scores.put(ACCURACY, Metrics.accuracy(truth, predictions));
      scores.put(AVERAGE_PRECISION, Metrics.meanOfClasses(classes, Ranking::averagePrecision));
    }
    return scores;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A score as a table holds it. */
  public static @Nullable Double orNull(double score) {
    return Double.isNaN(score) ? null : score;
  }

  /** A score as a report shows it. */
  public static Object orDash(double score) {
    return Double.isNaN(score) ? "–" : score;
  }
}
