package io.quern.core.boost;

import io.quern.core.PublicApi;
import io.quern.core.flock.FlockPlan;
import io.quern.core.flock.FlockTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Leaf-wise histogram boosting over flocks, on one thread, by the rules of LightGBM (Ke et al.,
 * 2017). The model depends on the rows, not on their order or on how features were packed.
 *
 * <p>A tree takes O(rows * flocks * log leaves + bins * leaves) time. Gradients are summed in fixed
 * point, so leaf values agree with LightGBM's to about six places rather than exactly.
 */
@PublicApi
public final class Booster {
  /** Keeps the starting score of an absent class finite, as in LightGBM. */
  private static final double LEAST_CHANCE = 1e-15;

  /** The square of a sum of residuals must stay finite. */
  public static final double MAX_TARGET = 1e100;

  private final double[] targets;
  private final BoostOptions options;
  private final Gradients gradients;
  private final TreeGrower grower;

  // By output, then row.
  private final double[][] scores;
  private final double[][] chances;

  private Booster(FlockTable table, double[] targets, BoostOptions options) {
    this.targets = targets;
    this.options = options;
    gradients = new Gradients(table.rows());
    grower = new TreeGrower(table, gradients, options);
    scores = new double[options.outputs()][table.rows()];
    chances = new double[options.outputs()][isRegression() ? 0 : table.rows()];
  }

  /**
   * Trains on all rows of the table.
   *
   * @param targets by row: a number, or a class numbered from 0
   * @throws IllegalArgumentException if there are no rows, or a target does not fit the objective
   */
  public static Model train(FlockTable table, double[] targets, BoostOptions options) {
    check(table, targets, options);
    return new Model(table.plan().binning(), options, new Booster(table, targets, options).boost());
  }

  /** An upper estimate of the bytes that training takes, beside the table itself. */
  public static long bytesNeeded(FlockPlan plan, long rows, long hotCells, BoostOptions options) {
    long bins =
        IntStream.range(0, plan.binning().features())
            .mapToLong(feature -> plan.binning().bins(feature).count())
            .sum();
    // Cells outside the lanes are listed, at 16 bytes each while the list is being built.
    long wide = IntStream.range(0, plan.flocks()).filter(flock -> plan.codes(flock) > 256).count();
    long lanes = rows * (plan.flocks() + 2 * wide + Long.BYTES);
    long matrix = Math.min(16 * hotCells + Long.BYTES * rows, 2 * lanes);
    // Targets, gradients, three lists of row numbers, and a score and a chance for each output.
    long perRow = 8 + 8 + 3 * 4 + 16L * options.outputs();
    long leaves = Math.min(options.leaves, rows / Math.max(1, options.minRowsInLeaf) + 1);
    return matrix + rows * perRow + 16 * bins * (leaves + 1);
  }

  private Tree[] boost() {
    double[] means = IntStream.range(0, scores.length).mapToDouble(this::mean).toArray();
    for (int output = 0; output < scores.length; output++) {
      Arrays.fill(scores[output], startingScore(means[output]));
    }
    List<Tree> trees = new ArrayList<>();
    for (int iteration = 0; iteration < options.iterations; iteration++) {
      List<Tree> round = round(means);
      boolean learned = round.stream().anyMatch(tree -> tree.leaves() > 1);
      if (learned || trees.isEmpty()) {
        trees.addAll(round);
      }
      if (!learned && options.treeFraction >= 1 && options.nodeFraction >= 1) {
        break;
      }
    }
    for (int output = 0; output < scores.length; output++) {
      trees.get(output).addBias(startingScore(means[output]));
    }
    return trees.toArray(Tree[]::new);
  }

  /** One tree for each output. */
  private List<Tree> round(double[] means) {
    switch (options.objective) {
      case REGRESSION -> gradients.setResiduals(scores[0], targets);
      case BINARY -> Link.roughLogistic(scores[0], chances[0]);
      case MULTICLASS -> Link.roughSoftmax(scores, chances);
    }
    List<Tree> round = new ArrayList<>();
    for (int output = 0; output < scores.length; output++) {
      if (isRegression()) {
        round.add(grower.grow(scores[output]));
      } else if (means[output] == 0 || means[output] == 1) {
        // A class that no row has, or every row, has nothing to learn and makes no draw.
        Tree constant = new Tree(1, new int[0]);
        constant.leafRows[0] = targets.length;
        round.add(constant);
      } else {
        double factor = scores.length == 1 ? 1 : scores.length / (scores.length - 1.0);
        gradients.setChances(chances[output], targets, classOf(output), factor);
        round.add(grower.grow(scores[output]));
      }
    }
    return round;
  }

  /** The mean target, or the share of rows in the output's class. */
  private double mean(int output) {
    if (!isRegression()) {
      return Arrays.stream(targets).filter(t -> t == classOf(output)).count()
          / (double) targets.length;
    }
    // Sorted, so that the order of rows cannot change the rounding.
    double[] sorted = targets.clone();
    Arrays.sort(sorted);
    return Metrics.mean(sorted);
  }

  private double startingScore(double mean) {
    double chance = Math.max(LEAST_CHANCE, Math.min(1 - LEAST_CHANCE, mean));
    return switch (options.objective) {
      case REGRESSION -> mean;
      case BINARY -> StrictMath.log(chance / (1 - chance));
      case MULTICLASS -> StrictMath.log(chance);
    };
  }

  private int classOf(int output) {
    return options.objective == Objective.BINARY ? 1 : output;
  }

  private boolean isRegression() {
    return options.objective == Objective.REGRESSION;
  }

  private static void check(FlockTable table, double[] targets, BoostOptions options) {
    if (table.rows() == 0 || targets.length != table.rows()) {
      throw new IllegalArgumentException(
          "Training needs rows and a target for each, but has %d rows and %d targets."
              .formatted(table.rows(), targets.length));
    }
    int classes = Math.max(2, options.outputs());
    for (int row = 0; row < targets.length; row++) {
      double target = targets[row];
      boolean valid =
          options.objective == Objective.REGRESSION
              ? Math.abs(target) <= MAX_TARGET
              : target >= 0 && target < classes && target == (int) target;
      if (!valid) {
        throw new IllegalArgumentException(
            "Row %d has the target %s, which %s cannot take."
                .formatted(row, target, options.objective));
      }
    }
  }
}
