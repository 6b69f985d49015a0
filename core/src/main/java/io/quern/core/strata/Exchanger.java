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

  private final Layout layout;
  private final int[] folds;
  private final Dice dice;

  /** What a unit of each ledger's cost, and an example of overhang, add to a price. */
  double[] scales = {};

  double sizeScale;

  /** The work done so far. A step is about one feature of one group priced. */
  long steps;

  private int from;
  private int to;
  private double sizeAllowance;
  private int chosen;
  private double chosenPrice;

  Exchanger(Layout layout, Dice dice) {
    this.layout = layout;
    this.folds = layout.folds;
    this.dice = dice;
  }

  /** Picks an open feature, leaning to those of larger excess. */
  private int pickOpen(Ledger ledger) {
    int one = ledger.openFeature(dice.below(ledger.openCount()));
    int other = ledger.openFeature(dice.below(ledger.openCount()));
    return ledger.excess(other) > ledger.excess(one) ? other : one;
  }

  /** Tries to mend an open feature by a change whose price is at most {@code allowance}. */
  boolean mend(Ledger ledger, double allowance) {
    int feature = pickOpen(ledger);
    steps += FETCH_STEPS + 2L * layout.foldCount();
    if (dice.below(BLIND) == 0) {
      int[] holders = ledger.holders[feature];
      from = folds[holders[dice.below(holders.length)]];
      to = dice.below(layout.foldCount());
    } else {
      pickFolds(ledger, feature);
    }
    boolean changed = from != to && exchange(ledger.holders[feature], allowance);
    ledger.noteTry(feature);
    return changed;
  }

  /** Tries a change that starts from any group. */
  boolean wander(double allowance) {
    steps += FETCH_STEPS;
    int[] movable = layout.rules.movable;
    from = folds[movable[dice.below(movable.length)]];
    to = dice.below(layout.foldCount());
    return from != to && exchange(movable, allowance);
  }

  private void pickFolds(Ledger ledger, int feature) {
    double most = -Double.MAX_VALUE;
    double least = Double.MAX_VALUE;
    for (int fold = 0; fold < layout.foldCount(); fold++) {
      double gap = ledger.gap(fold, feature) * dice.fraction();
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
    layout.move(mover, to);
    if (chosen != NONE) {
      layout.move(chosen, from);
    }
    steps += 4 * entries(mover);
    return true;
  }

  private void choosePartner(int mover) {
    chosen = NONE;
    chosenPrice = sizeScale * (double) layout.sizes.price(layout.groupSizes[mover], from, to);
    shift(mover, from, to);
    for (int list = 0; list < PARTNER_LISTS; list++) {
      consider(list == 0 ? layout.rules.movable : surplusHolders(mover), PARTNERS, to, from, mover);
    }
    shift(mover, to, from);
    steps += entries(mover);
  }

  /** The holders of one of the mover's features, drawn by the gain in sending a unit back. */
  private int[] surplusHolders(int mover) {
    int[] holders = layout.rules.movable;
    double best = 0;
    for (int tier = 0; tier < scales.length; tier++) {
      Ledger ledger = layout.ledgers[tier];
      Counts counts = ledger.counts;
      for (int entry = counts.starts[mover]; entry < counts.starts[mover + 1]; entry++) {
        int feature = counts.features[entry];
        double price = ledger.unitPrice(to, feature, -1) + ledger.unitPrice(from, feature, 1);
        double draw = scales[tier] * price * dice.fraction();
        if (draw < best) {
          best = draw;
          holders = ledger.holders[feature];
        }
      }
    }
    steps += entries(mover);
    return holders;
  }

  /** Prices a few of the listed groups that lie in {@code source}, from a random place on. */
  private void consider(int[] groups, int wanted, int source, int sink, int mover) {
    int limit = Math.min(groups.length, PATIENCE * wanted * layout.foldCount());
    int at = dice.below(groups.length);
    int seen = 0;
    for (int left = wanted; seen < limit && left > 0; seen++) {
      int group = groups[at];
      at = at + 1 == groups.length ? 0 : at + 1;
      if (folds[group] == source && layout.rules.admits(sink, group)) {
        double price = 0;
        if (mover != NONE) {
          long examples = layout.groupSizes[mover] - layout.groupSizes[group];
          price = sizeScale * (double) layout.sizes.price(examples, sink, source);
        }
        if (price > sizeAllowance) {
          steps += 2;
          continue;
        }
        left--;
        for (int tier = 0; tier < scales.length; tier++) {
          price += scales[tier] * layout.ledgers[tier].price(group, source, sink);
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
    for (Ledger ledger : layout.ledgers) {
      ledger.shift(group, source, sink);
    }
  }

  private long entries(int group) {
    long entries = 0;
    for (Ledger ledger : layout.ledgers) {
      entries += ledger.counts.starts[group + 1] - ledger.counts.starts[group];
    }
    return entries;
  }
}
