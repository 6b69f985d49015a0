package io.quern.core.strata;

/**
 * Brings fold sizes into range by random moves and swaps, or as near as it can find.
 *
 * <p>It lowers the sum of squared misses over targets, so a miss that cannot be avoided is shared
 * out. When no change has helped for a while it forces one, to leave a local minimum.
 */
final class SizeRepair {
  /** Enough for the hard case, a few dozen large groups, in a fraction of a second. */
  private static final long BASE_TRIES = 6_000_000;

  /** Lets every group be tried several times when there are millions. */
  private static final int TRIES_A_GROUP = 8;

  /** An empty fold is worse than any miss: a miss costs at most the square of the total. */
  private static final double EMPTY_FOLD = 1e30;

  private final long[] groupSizes;
  private final Rules rules;
  private final FoldSizes sizes;
  private final int[] folds;
  private final SplitMix64 random;

  SizeRepair(long[] groupSizes, Rules rules, FoldSizes sizes, int[] folds, SplitMix64 random) {
    this.groupSizes = groupSizes;
    this.rules = rules;
    this.sizes = sizes;
    this.folds = folds;
    this.random = random;
  }

  void run() {
    long count = rules.movable.length;
    long neighbours = count * (count + sizes.targets.length);
    // A small problem has been searched through long before the base is spent.
    long tries =
        (long) Math.min((double) (BASE_TRIES + TRIES_A_GROUP * count), 2000.0 * neighbours);
    int[] best = folds.clone();
    double bestCost = cost();
    long idle = 0;
    for (long tried = 0; tried < tries && sizes.overhang() > 0; tried++) {
      boolean stuck = idle > 2 * neighbours;
      if (stuck && cost() < bestCost) {
        best = folds.clone();
        bestCost = cost();
      }
      idle = tryChange(stuck) ? 0 : idle + 1;
    }
    if (sizes.overhang() > 0 && bestCost < cost()) {
      for (int group : rules.movable) {
        move(group, best[group]);
      }
    }
  }

  /** Tells whether a change was made that was forced, or that lowered the cost. */
  private boolean tryChange(boolean forced) {
    int group = rules.movable[random.below(rules.movable.length)];
    int partner = random.below(2) == 0 ? -1 : rules.movable[random.below(rules.movable.length)];
    int from = folds[group];
    int to = partner < 0 ? random.below(sizes.targets.length) : folds[partner];
    if (from == to || !rules.admits(to, group) || (partner >= 0 && !rules.admits(from, partner))) {
      return false;
    }
    long examples = groupSizes[group] - (partner < 0 ? 0 : groupSizes[partner]);
    double price = (cost(from, -examples) - cost(from, 0)) + (cost(to, examples) - cost(to, 0));
    if (price >= 0 && !forced) {
      return false;
    }
    move(group, to);
    if (partner >= 0) {
      move(partner, from);
    }
    return true;
  }

  private void move(int group, int to) {
    sizes.add(folds[group], -groupSizes[group]);
    sizes.add(to, groupSizes[group]);
    folds[group] = to;
  }

  private double cost() {
    double cost = 0;
    for (int fold = 0; fold < sizes.targets.length; fold++) {
      cost += cost(fold, 0);
    }
    return cost;
  }

  private double cost(int fold, long change) {
    long size = sizes.size(fold) + change;
    double miss = (double) size - sizes.targets[fold];
    return size == 0 ? EMPTY_FOLD : miss * miss / Math.max(1, sizes.targets[fold]);
  }
}
