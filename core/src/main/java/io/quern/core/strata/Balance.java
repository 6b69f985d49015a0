package io.quern.core.strata;

import java.util.Arrays;

/**
 * How evenly an assignment spreads labels over the folds.
 *
 * <p>A label's deviation is the mean over folds of {@code |count - expected| / expected}. Its bound
 * is the least deviation that whole numbers allow, were examples free to move one by one.
 */
public final class Balance {
  private final double[] shares;
  private final double[] foldWeights;
  private final long[] totals;
  private final int[] holders;
  private final long[][] counts;

  private Balance(Counts labels, int[] folds, double[] shares) {
    this.shares = Targets.normalized(shares);
    foldWeights = Arrays.stream(this.shares).map(share -> 1 / share).toArray();
    totals = labels.totals();
    holders = labels.holderCounts();
    counts = labels.byFold(folds, shares.length);
  }

  public static Balance ofLabels(Groups groups, int[] folds, double[] shares) {
    return new Balance(groups.labels, folds, shares);
  }

  /** The number of examples in each fold. */
  public static long[] sizes(Groups groups, int[] folds, int foldCount) {
    long[] sizes = new long[foldCount];
    for (int group = 0; group < folds.length; group++) {
      sizes[folds[group]] += groups.sizes[group];
    }
    return sizes;
  }

  /** Whether a fold's size is within 0.1% or one example of its target. */
  public static boolean isOnTarget(long size, double target) {
    return size > 0 && Math.abs((double) size - target) <= FoldSizes.slack(target);
  }

  /** Draws the fold of each group by the shares, as hashing its id would. */
  public static int[] randomFolds(int groupCount, double[] shares, long seed) {
    double[] ends = Targets.normalized(shares);
    for (int fold = 1; fold < ends.length; fold++) {
      ends[fold] += ends[fold - 1];
    }
    SplitMix64 random = new SplitMix64(seed);
    int[] folds = new int[groupCount];
    for (int group = 0; group < groupCount; group++) {
      int found = Arrays.binarySearch(ends, random.fraction());
      folds[group] = Math.min(found < 0 ? ~found : found, ends.length - 1);
    }
    return folds;
  }

  public long total(int label) {
    return totals[label];
  }

  /** The number of groups that hold a label. */
  public int holders(int label) {
    return holders[label];
  }

  public long count(int label, int fold) {
    return counts[fold][label];
  }

  public double expected(int label, int fold) {
    return shares[fold] * (double) totals[label];
  }

  /** The number of folds that lack a label. */
  public int emptyFolds(int label) {
    return (int) Arrays.stream(counts).filter(fold -> fold[label] == 0).count();
  }

  public double deviation(int label) {
    double cost = 0;
    for (int fold = 0; fold < shares.length; fold++) {
      cost += foldWeights[fold] * Math.abs((double) count(label, fold) - expected(label, fold));
    }
    return relative(cost, label);
  }

  public double bound(int label) {
    double[] targets = new double[shares.length];
    Arrays.setAll(targets, fold -> expected(label, fold));
    return relative(Targets.leastCost(totals[label], targets, foldWeights), label);
  }

  private double relative(double cost, int label) {
    return totals[label] == 0 ? 0 : cost / (double) totals[label] / shares.length;
  }
}
