package io.quern.core.strata;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * A lower bound on one label's cost, the sum over folds of {@code |count - target| / share}, that
 * knows how many of its examples each group holds.
 *
 * <p>It is a best-first search that places the largest holders whole and lets the remaining
 * examples move one by one. That can only make a placement cheaper, so the cheapest one still open
 * is a bound at every moment. It is the label's exact optimum if the search ends within its steps.
 * Fold sizes and other labels are ignored. A step takes O(log k) time for k folds, and 8 bytes.
 */
final class GroupBound {
  /** Costs this close, as a part of the total, are equal but for rounding. */
  private static final double ROUNDING = 1e-13;

  /** The counts by fold after the largest {@code placed} holders. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Placement(long[] counts, int placed, double cost) {}

  private final double[] shares;
  private final long total;
  private long steps;

  GroupBound(double[] shares, long total) {
    this.shares = shares;
    this.total = total;
  }

  /** The steps taken so far. */
  long steps() {
    return steps;
  }

  /**
   * @param holders the label's count in each group that has more than one, largest first
   * @param reached a cost that some assignment has, at which the search may stop
   */
  double least(int[] holders, double reached, long maxSteps) {
    double slack = ROUNDING * (double) total;
    // Among equals the deepest goes first, or the search would walk a plateau breadth first.
    PriorityQueue<Placement> open =
        new PriorityQueue<>(
            Comparator.comparingDouble(Placement::cost)
                .thenComparingInt(placement -> -placement.placed()));
    long[] none = new long[shares.length];
    Placement best = new Placement(none, 0, relaxedCost(none));
    while (best.placed() < holders.length && best.cost() < reached - slack && steps < maxSteps) {
      for (int fold = 0; fold < shares.length; fold++) {
        if (!hasEarlierTwin(best.counts(), fold)) {
          long[] counts = best.counts().clone();
          counts[fold] += holders[best.placed()];
          double cost = relaxedCost(counts);
          open.add(
              new Placement(
                  counts, best.placed() + 1, cost > best.cost() + slack ? cost : best.cost()));
        }
      }
      best = open.remove();
    }
    return Math.min(best.cost(), reached);
  }

  private boolean hasEarlierTwin(long[] counts, int fold) {
    for (int other = 0; other < fold; other++) {
      if (counts[other] == counts[fold] && shares[other] == shares[fold]) {
        return true;
      }
    }
    return false;
  }

  /**
   * The least cost once the other examples are added to these counts. The cost is convex, so they
   * take the cheapest places: those below a fold's target, then the one that crosses it, and then
   * any number in the largest fold.
   */
  private double relaxedCost(long[] counts) {
    int folds = shares.length;
    steps += folds;
    double[] prices = new double[3 * folds];
    long[] places = new long[3 * folds];
    long left = total - Arrays.stream(counts).sum();
    double cost = 0;
    for (int fold = 0; fold < folds; fold++) {
      double target = shares[fold] * (double) total;
      long floor = (long) target;
      cost += Math.abs((double) counts[fold] - target) / shares[fold];
      prices[fold] = -1 / shares[fold];
      places[fold] = Math.max(0, floor - counts[fold]);
      prices[folds + fold] = (1 - 2 * (target - (double) floor)) / shares[fold];
      places[folds + fold] = counts[fold] <= floor ? 1 : 0;
      prices[2 * folds + fold] = 1 / shares[fold];
      places[2 * folds + fold] = left;
    }
    int[] cheapestFirst = IntStream.range(0, prices.length).toArray();
    IntArrays.mergeSort(cheapestFirst, (a, b) -> Double.compare(prices[a], prices[b]));
    for (int kind : cheapestFirst) {
      long taken = Math.min(left, places[kind]);
      cost += prices[kind] * (double) taken;
      left -= taken;
    }
    return cost;
  }
}
