package io.quern.core.boost;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Scores of predictions, which are held by output and then row. One output of chances is that of
 * class 1 against class 0. A score that the rows do not define is NaN.
 */
public final class Metrics {
  /** One confident mistake must not make the loss infinite. LightGBM clips at the same chance. */
  private static final double LEAST_CHANCE = 1e-15;

  private Metrics() {}

  /** The area under the ROC curve; for several classes, the mean of each against the rest. */
  public static double auc(double[] targets, double[][] chances) {
    if (chances.length == 1) {
      return auc(targets, 1, chances[0]);
    }
    return mean(
        IntStream.range(0, chances.length)
            .mapToDouble(positive -> auc(targets, positive, chances[positive]))
            .filter(auc -> !Double.isNaN(auc))
            .toArray());
  }

  /** Ties count half. */
  private static double auc(double[] targets, int positive, double[] scores) {
    double[] hits = sortedScores(targets, positive, scores, true);
    double[] misses = sortedScores(targets, positive, scores, false);
    long halves = 0;
    int below = 0;
    int notAbove = 0;
    for (double hit : hits) {
      while (below < misses.length && misses[below] < hit) {
        below++;
      }
      while (notAbove < misses.length && misses[notAbove] <= hit) {
        notAbove++;
      }
      halves += (long) below + notAbove;
    }
    return halves / (2.0 * hits.length * misses.length);
  }

  /** The true positive rate at false positive rates of 0, 1/steps and so on up to 1. */
  public static double[] roc(double[] targets, int positive, double[] scores, int steps) {
    double[] hits = sortedScores(targets, positive, scores, true);
    double[] misses = sortedScores(targets, positive, scores, false);
    double[] rates = new double[steps + 1];
    int missed = hits.length;
    for (int step = 0; step <= steps; step++) {
      int firstRefused = misses.length - 1 - (int) ((long) step * misses.length / steps);
      while (missed > 0 && (firstRefused < 0 || hits[missed - 1] > misses[firstRefused])) {
        missed--;
      }
      rates[step] = 1 - missed / (double) hits.length;
    }
    return rates;
  }

  public static double logLoss(double[] targets, double[][] chances) {
    return meanOver(
        targets,
        row -> -StrictMath.log(Math.max(LEAST_CHANCE, chance(chances, (int) targets[row], row))));
  }

  /** The share of rows whose likeliest class, the lowest on a tie, is the target. */
  public static double accuracy(double[] targets, double[][] chances) {
    return meanOver(targets, row -> likeliest(chances, row) == targets[row] ? 1 : 0);
  }

  public static double rmse(double[] targets, double[] values) {
    return Math.sqrt(meanOver(targets, row -> square(targets[row] - values[row])));
  }

  public static double mae(double[] targets, double[] values) {
    return meanOver(targets, row -> Math.abs(targets[row] - values[row]));
  }

  /** The share of the targets' variance that the values explain. */
  public static double r2(double[] targets, double[] values) {
    double variance = variance(targets);
    return variance > 0 ? 1 - square(rmse(targets, values)) / variance : Double.NaN;
  }

  /** Summed from first to last; a stream's own mean rounds differently from one JDK to the next. */
  public static double mean(double[] values) {
    return meanOver(values, i -> values[i]);
  }

  /** The mean squared distance from the mean. */
  public static double variance(double[] values) {
    double mean = mean(values);
    return meanOver(values, i -> square(values[i] - mean));
  }

  private static int likeliest(double[][] chances, int row) {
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

  private static double[] sortedScores(
      double[] targets, int positive, double[] scores, boolean ofPositives) {
    double[] chosen =
        IntStream.range(0, targets.length)
            .filter(row -> (targets[row] == positive) == ofPositives)
            .mapToDouble(row -> scores[row])
            .toArray();
    Arrays.sort(chosen);
    return chosen;
  }

  private static double meanOver(double[] rows, IntToDoubleFunction term) {
    double sum = 0;
    for (int row = 0; row < rows.length; row++) {
      sum += term.applyAsDouble(row);
    }
    return sum / rows.length;
  }

  private static double square(double value) {
    return value * value;
  }
}
