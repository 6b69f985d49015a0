package io.quern.core.strata;

/**
 * Proposes one change at a time, and makes it if it is cheap enough.
 *
 * <p>It takes an open feature, and carries one of its holders from a fold that has too many to one
 * that has too few. Then it looks for a partner to send the other way, chiefly among groups that
 * hold what the first move left in surplus.
 */
final class Exchanger {
  /** The best of this many is taken: enough to aim, and few enough to keep the search moving. */
  private static final int MOVERS = 6;

  /** Partners priced from each list. The first list is all groups. */
  private static final int PARTNERS = 4;

  private static final int PARTNER_LISTS = 3;

  /** One try in this many ignores the gaps, which lets a large holder swap with a smaller one. */
  private static final int BLIND = 8;

  /** A list is scanned this many times further than its wanted groups would lie, were it even. */
  private static final int PATIENCE = 8;

  /** The steps charged for fetching a group, beside one for each of its features. */
  private static final int FETCH_STEPS = 8;

  private static final int NONE = -1;

  private final SearchState state;
  private final int[] folds;
  private final SplitMix64 random;

  /** What a unit of each tier's cost, and an example of overhang, add to a price. */
  double[] scales = {};

  double sizeScale;

  /** The work done so far. A step is about one feature of one group priced. */
  long steps;

  private int from;
  private int to;
  private double sizeAllowance;
  private int chosen;
  private double chosenPrice;

  Exchanger(SearchState state, SplitMix64 random) {
    this.state = state;
    this.folds = state.folds;
    this.random = random;
  }

  /** Picks an open feature, leaning to those of larger excess. */
  private int pickOpen(ImbalanceCosts costs) {
    int one = costs.openFeature(random.below(costs.openCount()));
    int other = costs.openFeature(random.below(costs.openCount()));
    return costs.excess(other) > costs.excess(one) ? other : one;
  }

  /** Tries to mend an open feature by a change whose price is at most {@code allowance}. */
  boolean mend(ImbalanceCosts costs, double allowance) {
    int feature = pickOpen(costs);
    steps += FETCH_STEPS + 2L * state.foldCount();
    if (random.below(BLIND) == 0) {
      int[] holders = costs.holders[feature];
      from = folds[holders[random.below(holders.length)]];
      to = random.below(state.foldCount());
    } else {
      pickFolds(costs, feature);
    }
    boolean changed = from != to && exchange(costs.holders[feature], allowance);
    costs.noteTry(feature);
    return changed;
  }

  /** Tries a change that starts from any group. */
  boolean wander(double allowance) {
    steps += FETCH_STEPS;
    int[] movable = state.rules.movable;
    from = folds[movable[random.below(movable.length)]];
    to = random.below(state.foldCount());
    return from != to && exchange(movable, allowance);
  }

  private void pickFolds(ImbalanceCosts costs, int feature) {
    double most = -Double.MAX_VALUE;
    double least = Double.MAX_VALUE;
    for (int fold = 0; fold < state.foldCount(); fold++) {
      double gap = costs.gap(fold, feature) * random.fraction();
      if (gap > most) {
        most = gap;
        from = fold;
      }
      if (gap < least) {
        least = gap;
        to = fold;
      }
    }
  }

  private boolean exchange(int[] movers, double allowance) {
    chosen = NONE;
    chosenPrice = Double.MAX_VALUE;
    sizeAllowance = Double.MAX_VALUE;
    consider(movers, MOVERS, from, to, NONE);
    if (chosen == NONE) {
      return false;
    }
    int mover = chosen;
    double moverPrice = chosenPrice;
    // A partner that upsets the sizes by more than this is not worth pricing.
    sizeAllowance = allowance + Math.abs(moverPrice) / 2;
    choosePartner(mover);
    if (moverPrice + chosenPrice > allowance) {
      return false;
    }
    state.move(mover, to);
    if (chosen != NONE) {
      state.move(chosen, from);
    }
    steps += 4 * entries(mover);
    return true;
  }

  private void choosePartner(int mover) {
    chosen = NONE;
    chosenPrice = sizeScale * (double) state.sizes.price(state.groupSizes[mover], from, to);
    shift(mover, from, to);
    for (int list = 0; list < PARTNER_LISTS; list++) {
      consider(list == 0 ? state.rules.movable : surplusHolders(mover), PARTNERS, to, from, mover);
    }
    shift(mover, to, from);
    steps += entries(mover);
  }

  /** The holders of one of the mover's features, drawn by the gain in sending a unit back. */
  private int[] surplusHolders(int mover) {
    int[] holders = state.rules.movable;
    double best = 0;
    for (int tier = 0; tier < scales.length; tier++) {
      ImbalanceCosts costs = state.tiers[tier];
      Counts counts = costs.counts;
      for (int entry = counts.starts[mover]; entry < counts.starts[mover + 1]; entry++) {
        int feature = counts.features[entry];
        double price = costs.unitPrice(to, feature, -1) + costs.unitPrice(from, feature, 1);
        double draw = scales[tier] * price * random.fraction();
        if (draw < best) {
          best = draw;
          holders = costs.holders[feature];
        }
      }
    }
    steps += entries(mover);
    return holders;
  }

  /** Prices a few of the listed groups that lie in {@code source}, from a random place on. */
  private void consider(int[] groups, int wanted, int source, int sink, int mover) {
    int limit = Math.min(groups.length, PATIENCE * wanted * state.foldCount());
    int at = random.below(groups.length);
    int seen = 0;
    for (int left = wanted; seen < limit && left > 0; seen++) {
      int group = groups[at];
      at = at + 1 == groups.length ? 0 : at + 1;
      if (folds[group] == source && state.rules.admits(sink, group)) {
        double price = 0;
        if (mover != NONE) {
          long examples = state.groupSizes[mover] - state.groupSizes[group];
          price = sizeScale * (double) state.sizes.price(examples, sink, source);
        }
        if (price > sizeAllowance) {
          steps += 2;
          continue;
        }
        left--;
        for (int tier = 0; tier < scales.length; tier++) {
          price += scales[tier] * state.tiers[tier].price(group, source, sink);
        }
        steps += FETCH_STEPS + entries(group);
        if (price < chosenPrice) {
          chosenPrice = price;
          chosen = group;
        }
      }
    }
    steps += FETCH_STEPS + seen / 2;
  }

  private void shift(int group, int source, int sink) {
    for (ImbalanceCosts costs : state.tiers) {
      costs.shift(group, source, sink);
    }
  }

  private long entries(int group) {
    long entries = 0;
    for (ImbalanceCosts costs : state.tiers) {
      entries += costs.counts.starts[group + 1] - costs.counts.starts[group];
    }
    return entries;
  }
}
