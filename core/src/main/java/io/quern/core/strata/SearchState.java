package io.quern.core.strata;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * An assignment under search, and the best one seen. Only assignments with every fold size in range
 * count, and they are ranked by the excess of each tier of costs in turn.
 */
final class SearchState {
  /** Excesses are running sums, so equal ones differ by rounding. */
  private static final double SAME = 1e-10;

  final long[] groupSizes;
  final Rules rules;
  final FoldSizes sizes;
  final int[] folds;
  ImbalanceCosts[] tiers = {};

  private final int[] best;
  private double[] bestExcesses = {};

  /** The groups moved since the best assignment, so that keeping a new best copies only them. */
  private final IntArrayList moved = new IntArrayList();

  private final boolean[] hasMoved;

  SearchState(long[] groupSizes, Rules rules, FoldSizes sizes, int[] folds) {
    this.groupSizes = groupSizes;
    this.rules = rules;
    this.sizes = sizes;
    this.folds = folds;
    best = folds.clone();
    hasMoved = new boolean[folds.length];
  }

  /** Adds an aim below the earlier ones. The present assignment must be the best. */
  void add(ImbalanceCosts costs) {
    assert moved.isEmpty();
    tiers = Arrays.copyOf(tiers, tiers.length + 1);
    tiers[tiers.length - 1] = costs;
    bestExcesses = Arrays.stream(tiers).mapToDouble(ImbalanceCosts::excess).toArray();
  }

  int foldCount() {
    return sizes.targets.length;
  }

  /** Whether the best assignment leaves nothing to gain. */
  boolean isPerfect() {
    for (double excess : bestExcesses) {
      if (excess > 0) {
        return false;
      }
    }
    return true;
  }

  void move(int group, int to) {
    int from = folds[group];
    for (ImbalanceCosts costs : tiers) {
      costs.move(group, from, to);
    }
    sizes.add(from, -groupSizes[group]);
    sizes.add(to, groupSizes[group]);
    folds[group] = to;
    if (!hasMoved[group]) {
      hasMoved[group] = true;
      moved.add(group);
    }
  }

  /** Tells whether the present assignment is a new best. */
  boolean keepIfBest() {
    if (sizes.overhang() > 0 || !beatsBest()) {
      return false;
    }
    Arrays.setAll(bestExcesses, tier -> tiers[tier].excess());
    keep();
    return true;
  }

  private boolean beatsBest() {
    for (int tier = 0; tier < tiers.length; tier++) {
      double change = tiers[tier].excess() - bestExcesses[tier];
      if (Math.abs(change) > SAME) {
        return change < 0;
      }
    }
    return false;
  }

  void returnToBest() {
    for (int i = 0; i < moved.size(); i++) {
      int group = moved.getInt(i);
      if (folds[group] != best[group]) {
        move(group, best[group]);
      }
    }
    keep();
  }

  private void keep() {
    for (int i = 0; i < moved.size(); i++) {
      int group = moved.getInt(i);
      best[group] = folds[group];
      hasMoved[group] = false;
    }
    moved.clear();
  }
}
