package io.quern.core.strata;

import java.util.Arrays;

/** The size of each fold, and the range that it must end in. */
final class FoldSizes {
  /** A fold may miss its target by this part of it, or by one example if that is more. */
  static final double TOLERANCE = 0.001;

  /** Keeps a target such as 0.1 * 30 from losing a whole end of its range to rounding. */
  private static final double ROUNDING = 1e-9;

  final double[] targets;
  private final long[] sizes;
  private final long[] lows;
  private final long[] highs;
  private long overhang;

  /** Starts with the pinned groups in place. */
  FoldSizes(long[] groupSizes, double[] shares, int[] pins) {
    sizes = new long[shares.length];
    for (int group = 0; group < pins.length; group++) {
      if (pins[group] != Stratifier.UNASSIGNED) {
        sizes[pins[group]] += groupSizes[group];
      }
    }
    targets = Targets.divide(Arrays.stream(groupSizes).sum(), shares, sizes);
    lows = new long[shares.length];
    highs = new long[shares.length];
    for (int fold = 0; fold < shares.length; fold++) {
      lows[fold] = Math.max(1, (long) Math.ceil(targets[fold] - slack(targets[fold])));
      highs[fold] = (long) (targets[fold] + slack(targets[fold]));
      overhang += overhang(fold, 0);
    }
  }

  static double slack(double target) {
    return Math.max(1, TOLERANCE * target) + ROUNDING;
  }

  long size(int fold) {
    return sizes[fold];
  }

  /** The examples by which all folds together lie outside their ranges. */
  long overhang() {
    return overhang;
  }

  /** How far outside its range a fold would lie after gaining {@code change} examples. */
  long overhang(int fold, long change) {
    long size = sizes[fold] + change;
    return Math.max(0, Math.max(lows[fold] - size, size - highs[fold]));
  }

  /** The change in overhang if this many examples went from one fold to another. */
  long price(long examples, int from, int to) {
    return overhang(from, -examples) + overhang(to, examples) - overhang(from, 0) - overhang(to, 0);
  }

  void add(int fold, long examples) {
    overhang += overhang(fold, examples) - overhang(fold, 0);
    sizes[fold] += examples;
  }

  /** Widens the ranges that could not be met to take in the present sizes, with room to move. */
  void settle() {
    for (int fold = 0; fold < sizes.length; fold++) {
      if (overhang(fold, 0) > 0) {
        long room = (long) slack((double) sizes[fold]);
        lows[fold] = Math.min(lows[fold], Math.max(Math.min(1, sizes[fold]), sizes[fold] - room));
        highs[fold] = Math.max(highs[fold], sizes[fold] + room);
      }
    }
    overhang = 0;
  }
}
