package io.quern.core.judge;

import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Objective;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.math3.util.FastMath;

/**
 * Scores any number of predictions in a fixed number of counters, which merge by addition.
 *
 * <p>Losses are exact. For rankings, chances are rounded to steps of 0.003 in their log-odds, or to
 * coarser ones for more than eight classes, which typically moves an AUC in its sixth place.
 */
public final class RunningScores implements Serializable {
  private static final long serialVersionUID = 1;

  /** Log-odds beyond this count as this. */
  private static final double SUREST = 24;

  private static final int MOST_STEPS = 1 << 14;

  /** A megabyte of counters for each of hits and misses. */
  private static final int STEPS_IN_ALL = 1 << 17;

  /** A usual weight is so many units in a ranking. */
  private static final double WEIGHT_UNITS = 1 << 20;

  /** With fewer units in the mean weight, rounding would move an AUC in its fourth place. */
  private static final double FEWEST_UNITS = 1 << 10;

  // Where each figure starts. The errors are squared and absolute, or log loss and misses.
  private static final int ROWS = 0;
  private static final int WEIGHT = 1;
  private static final int FIRST_ERROR = WEIGHT + ExactSum.SIZE;
  private static final int SECOND_ERROR = FIRST_ERROR + ExactSum.SIZE;
  private static final int RANKINGS = SECOND_ERROR + ExactSum.SIZE;

  private final boolean quantity;
  private final int outputs;
  private final int steps;
  private final double usualWeight;

  /** Takes a weight of the size that rows will have: 1 if they have none. */
  public RunningScores(BoostOptions options, double usualWeight) {
    this.quantity = options.objective() == Objective.REGRESSION;
    this.outputs = options.outputs();
    this.steps = quantity ? 0 : Math.min(MOST_STEPS, STEPS_IN_ALL / outputs);
    this.usualWeight = usualWeight;
  }

  /** The counters that it takes, from the first on. */
  public int size() {
    return RANKINGS + 2 * outputs * steps;
  }

  /** Adds one row of predictions, which are by output and then row. */
  public void add(long[] counters, double[][] predictions, int row, double target, double weight) {
    counters[ROWS]++;
    ExactSum.add(counters, WEIGHT, weight);
    if (quantity) {
      double error = Math.abs(target - predictions[0][row]);
      ExactSum.add(counters, FIRST_ERROR, weight * error * error);
      ExactSum.add(counters, SECOND_ERROR, weight * error);
      return;
    }
    ExactSum.add(counters, FIRST_ERROR, weight * Metrics.logLoss(predictions, row, (int) target));
    ExactSum.add(
        counters, SECOND_ERROR, Metrics.likeliest(predictions, row) == target ? 0 : weight);
    long units = Math.round(weight / usualWeight * WEIGHT_UNITS);
    for (int output = 0; output < outputs; output++) {
      boolean hit = target == (outputs == 1 ? 1 : output);
      int at = RANKINGS + 2 * (output * steps + step(predictions[output][row])) + (hit ? 0 : 1);
      counters[at] = Math.addExact(counters[at], units);
    }
  }

  public long rows(long[] counters) {
    return counters[ROWS];
  }

  public double rmse(long[] counters) {
    return Math.sqrt(mean(counters, FIRST_ERROR));
  }

  public double mae(long[] counters) {
    return mean(counters, SECOND_ERROR);
  }

  public double logLoss(long[] counters) {
    return mean(counters, FIRST_ERROR);
  }

  public double accuracy(long[] counters) {
    return 1 - mean(counters, SECOND_ERROR);
  }

  /** Whether the weights were near enough to the usual one for {@link #rankings} to be right. */
  public boolean canRank(long[] counters) {
    double meanWeight = ExactSum.value(counters, WEIGHT) / rows(counters);
    return meanWeight / usualWeight * WEIGHT_UNITS >= FEWEST_UNITS;
  }

  /** By output. */
  public List<Ranking> rankings(long[] counters) {
    List<Ranking> rankings = new ArrayList<>();
    for (int output = 0; output < outputs; output++) {
      Ranking ranking = new Ranking(rows(counters));
      for (int step = steps - 1; step >= 0; step--) {
        int at = RANKINGS + 2 * (output * steps + step);
        double odds = ((step + 0.5) / steps * 2 - 1) * SUREST;
        ranking.add(
            1 / (1 + StrictMath.exp(-odds)), (double) counters[at], (double) counters[at + 1]);
      }
      rankings.add(ranking);
    }
    return rankings;
  }

  private int step(double chance) {
    double odds = FastMath.log(chance / (1 - chance));
    return Math.max(0, Math.min(steps - 1, (int) ((odds / SUREST + 1) / 2 * steps)));
  }

  private static double mean(long[] counters, int sum) {
    return ExactSum.value(counters, sum) / ExactSum.value(counters, WEIGHT);
  }
}
