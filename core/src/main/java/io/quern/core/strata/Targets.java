package io.quern.core.strata;

import java.util.Arrays;

/** What each fold should hold of a total, and how near whole numbers can come to that. */
final class Targets {
  private Targets() {}

  static double[] normalized(double[] shares) {
    double sum = Arrays.stream(shares).reduce(0, Double::sum);
    if (shares.length < 2 || !Double.isFinite(sum) || Arrays.stream(shares).anyMatch(s -> s <= 0)) {
      throw new IllegalArgumentException(
          "There must be two or more folds, each with a positive share: "
              + Arrays.toString(shares));
    }
    return Arrays.stream(shares).map(share -> share / sum).toArray();
  }

  /**
   * Divides a total by shares that sum to 1. A fold whose minimum is above its part gets the
   * minimum, and the others divide the rest.
   */
  static double[] divide(long total, double[] shares, long[] minimums) {
    double level = (double) total;
    while (true) {
      double rest = (double) total;
      double openShare = 0;
      for (int fold = 0; fold < shares.length; fold++) {
        if (minimums[fold] > shares[fold] * level) {
          rest -= (double) minimums[fold];
        } else {
          openShare += shares[fold];
        }
      }
      if (rest == total || openShare == 0 || rest / openShare >= level) {
        break;
      }
      level = rest / openShare;
    }
    double[] targets = new double[shares.length];
    for (int fold = 0; fold < shares.length; fold++) {
      targets[fold] = Math.max((double) minimums[fold], shares[fold] * level);
    }
    return targets;
  }

  /**
   * The least sum of {@code weight * |count - target|} over whole counts that add up to {@code
   * total}. Exact, in O(k log k) for k folds.
   *
   * <p>From the floors, a fold's first extra unit has a price of its own. Any other unit is best
   * added to, or taken from, the fold of least weight.
   */
  static double leastCost(long total, double[] targets, double[] weights) {
    double[] prices = new double[targets.length];
    double cost = 0;
    long spare = total;
    double leastWeight = Double.MAX_VALUE;
    int lightest = 0;
    for (int fold = 0; fold < targets.length; fold++) {
      double floor = Math.floor(targets[fold]);
      spare -= (long) floor;
      cost += weights[fold] * (targets[fold] - floor);
      prices[fold] = weights[fold] * (1 - 2 * (targets[fold] - floor));
      if (weights[fold] < leastWeight) {
        leastWeight = weights[fold];
        lightest = fold;
      }
    }
    Arrays.sort(prices);
    double available = Math.floor(targets[lightest]);
    for (int unit = 0; unit < prices.length; unit++) {
      if (unit < spare) {
        cost += Math.min(prices[unit], leastWeight);
      } else if (unit - spare < available) {
        cost += Math.min(prices[unit] + leastWeight, 0);
      }
    }
    return cost + Math.max(spare - prices.length, 0) * leastWeight;
  }
}
