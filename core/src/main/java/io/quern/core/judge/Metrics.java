package io.quern.core.judge;

import io.quern.core.boost.Targets;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;

/**
 * Scores of predictions, which are held by output and then row. One output of chances is that of
 * class 1 against class 0. Rows count by their weights. A score that the rows do not define is NaN.
 */
public final class Metrics {
  /** One confident mistake must not make the loss infinite. LightGBM clips at the same chance. */
  private static final double LEAST_CHANCE = 1e-15;

  private Metrics() {}

  /** The area under the ROC curve; for several classes, the mean of each against the rest. */
  public static double auc(Targets targets, double[][] chances) {
    return meanOfClasses(Ranking.ofClasses(targets, chances), Ranking::auc);
  }

  /** The mean of a score over the classes that define it. */
  public static double meanOfClasses(List<Ranking> classes, ToDoubleFunction<Ranking> score) {
    return meanOfDefined(classes.stream().mapToDouble(score).toArray());
  }

  public static double logLoss(Targets targets, double[][] chances) {
    return meanOver(targets, row -> logLoss(chances, row, (int) targets.value(row)));
  }

  static double logLoss(double[][] chances, int row, int target) {
    return -StrictMath.log(Math.max(LEAST_CHANCE, chance(chances, target, row)));
  }

  /** The share of rows whose likeliest class, the lowest on a tie, is the target. */
  public static double accuracy(Targets targets, double[][] chances) {
    return meanOver(targets, row -> likeliest(chances, row) == targets.value(row) ? 1 : 0);
  }

  public static double rmse(Targets targets, double[] values) {
    return Math.sqrt(meanOver(targets, row -> square(targets.value(row) - values[row])));
  }

  public static double mae(Targets targets, double[] values) {
    return meanOver(targets, row -> Math.abs(targets.value(row) - values[row]));
  }

  /** The share of the targets' variance that the values explain. */
  public static double r2(Targets targets, double[] values) {
    double mean = meanOver(targets, targets::value);
    double variance = meanOver(targets, row -> square(targets.value(row) - mean));
    return variance > 0 ? 1 - square(rmse(targets, values)) / variance : Double.NaN;
  }

  /** Summed from first to last; a stream's own mean rounds differently from one JDK to the next. */
  public static double mean(double[] values) {
    return meanOver(Targets.of(values), i -> values[i]);
  }

  /** The mean of the values that are not NaN. */
  public static double meanOfDefined(double[] values) {
    return mean(Arrays.stream(values).filter(value -> !Double.isNaN(value)).toArray());
  }

  /** The mean squared distance from the mean. */
  public static double variance(double[] values) {
    double mean = mean(values);
    return meanOver(Targets.of(values), i -> square(values[i] - mean));
  }

  /** The weighted mean of a term of each row. */
  private static double meanOver(Targets targets, IntToDoubleFunction term) {
    double sum = 0;
    double weight = 0;
    for (int row = 0; row < targets.rows(); row++) {
      sum += targets.weight(row) * term.applyAsDouble(row);
      weight += targets.weight(row);
    }
    return sum / weight;
  }

  static int likeliest(double[][] chances, int row) {
    int best = 0;
    for (int candidate = 1; candidate < Math.max(2, chances.length); candidate++) {
      best = chance(chances, candidate, row) > chance(chances, best, row) ? candidate : best;
    }
    return best;
  }

  private static double chance(double[][] chances, int target, int row) {
    if (chances.length > 1) {
      return chances[target][row];
    }
    return target == 1 ? chances[0][row] : 1 - chances[0][row];
  }

  private static double square(double value) {
    return value * value;
  }
}
