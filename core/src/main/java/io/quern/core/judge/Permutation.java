package io.quern.core.judge;

import io.quern.core.boost.Forest;
import io.quern.core.boost.Link;
import io.quern.core.boost.Model;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Targets;
import io.quern.core.flock.BinnedRows;
import io.quern.core.flock.FlockTable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.MersenneTwister;
import org.apache.commons.math3.util.MathArrays;

/**
 * Permutation importance (Breiman, 2001): how far a model's loss on held-out rows rises when one
 * feature's values are shuffled among them. Unlike gain, it gives nothing for fitting noise.
 *
 * <p>Only the trees that split on a feature are run again, and only the rows that they move are
 * scored again. So it takes about O(rows * features in a tree * trees) time, however wide the
 * table.
 */
public final class Permutation {
  /** A larger table is sampled, and a smaller one shuffled several times. */
  private static final int ROWS = 8 * Forest.BLOCK;

  /** More shuffles of few rows tell little more about them. */
  private static final int MOST_SHUFFLES = 5;

  private final Forest forest;
  private final Objective objective;
  private final int[] used;
  private final BinnedRows rows;
  private final Targets targets;

  // Weighted sums over all shuffles.
  private final double[] rises;
  private double loss;
  private double weight;

  private Permutation(Model model, BinnedRows rows, Targets targets) {
    int[] splits = model.splits();
    this.forest = new Forest(model);
    this.objective = model.options().objective();
    this.used = IntStream.range(0, splits.length).filter(feature -> splits[feature] > 0).toArray();
    this.rows = rows;
    this.targets = targets;
    this.rises = new double[splits.length];
  }

  /**
   * By feature, the rise in log loss or in RMSE. It is 0 for a feature that the model never uses.
   */
  public static double[] importance(Model model, FlockTable table, Targets targets, long seed) {
    MersenneTwister random = new MersenneTwister(seed);
    int[] sample = Arrays.copyOf(shuffled(table.rows(), random), Math.min(ROWS, table.rows()));
    Arrays.sort(sample);
    Permutation sums = new Permutation(model, table.select(sample).unpack(), targets.pick(sample));
    for (int shuffle = 0; shuffle < Math.min(MOST_SHUFFLES, ROWS / sample.length); shuffle++) {
      int[] donors = shuffled(sample.length, random);
      for (int from = 0; from < donors.length; from += Forest.BLOCK) {
        int to = Math.min(donors.length, from + Forest.BLOCK);
        sums.add(IntStream.range(from, to).toArray(), Arrays.copyOfRange(donors, from, to));
      }
    }
    return Arrays.stream(sums.rises)
        .map(rise -> sums.weight == 0 ? 0 : sums.score(rise) - sums.score(0))
        .toArray();
  }

  private void add(int[] block, int[] donors) {
    Targets truth = targets.pick(block);
    double[][] scores = forest.load(rows, block);
    forest.loadDonors(rows, donors);
    double[] losses = new double[block.length];
    for (int row = 0; row < block.length; row++) {
      losses[row] = Link.roughLoss(objective, scores, row, truth.value(row));
      loss += truth.weight(row) * losses[row];
      weight += truth.weight(row);
    }
    double[][] changed = Arrays.stream(scores).map(double[]::clone).toArray(double[][]::new);
    for (int feature : used) {
      for (int row : forest.addSwap(feature, changed)) {
        double after = Link.roughLoss(objective, changed, row, truth.value(row));
        rises[feature] += truth.weight(row) * (after - losses[row]);
        for (int output = 0; output < scores.length; output++) {
          changed[output][row] = scores[output][row];
        }
      }
    }
  }

  private double score(double rise) {
    double mean = (loss + rise) / weight;
    return objective == Objective.REGRESSION ? Math.sqrt(Math.max(0, mean)) : mean;
  }

  private static int[] shuffled(int size, MersenneTwister random) {
    int[] order = MathArrays.natural(size);
    MathArrays.shuffle(order, random);
    return order;
  }
}
