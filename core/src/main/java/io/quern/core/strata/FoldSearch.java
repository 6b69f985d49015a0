package io.quern.core.strata;

import io.quern.core.strata.Annealer.Ramp;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * The plan of the search: a greedy start, sizes, then labels, then label pairs.
 *
 * <p>Temperatures are set from the cost of moving one holder of a feature, so that they follow the
 * data and not its scale.
 */
final class FoldSearch {

  /** The steps of the label search at effort 1: about three seconds. */
  private static final long MAX_STEPS = 300_000_000;

  /** A small problem is searched through sooner. */
  private static final long STEPS_AN_ENTRY = 50_000;

  /** Past this many entries a step waits for memory, and takes about three times as long. */
  private static final int CACHED_ENTRIES = 4_000_000;

  /** With this many groups expected in every fold, least deviation covers a label by itself. */
  private static final int SURELY_COVERED = 32;

  /**
   * Labels that have been let go can be won back only if at most two, and one in this many, are
   * open.
   */
  private static final int NEARLY_SETTLED = 10;

  /** A change of one cost is taken often at this part of it, and never at {@link #FROZEN}. */
  private static final double FLUID = 0.3;

  private static final double FROZEN = 0.01;

  private final Groups groups;
  private final double[] shares;
  private final double largestShare;
  private final double smallestShare;
  private final Rules rules;
  private final SplitMix64 random;
  private final SearchState state;
  private final ImbalanceCosts labels;
  private final double[] labelCosts;
  private final Annealer annealer;

  FoldSearch(Groups groups, double[] shares, Rules rules, long seed, boolean cover) {
    this.groups = groups;
    this.shares = shares;
    this.rules = rules;
    largestShare = Arrays.stream(shares).max().orElseThrow();
    smallestShare = Arrays.stream(shares).min().orElseThrow();
    random = new SplitMix64(seed);
    Counts counts = groups.labels.capped(largestShare);
    FoldSizes sizes = new FoldSizes(groups.sizes, shares, rules.pins);
    int[] folds = new GreedyStart(groups.sizes, counts, shares, rules, sizes).run(random);
    new SizeRepair(groups.sizes, rules, sizes, folds, random).run();
    sizes.settle();
    state = new SearchState(groups.sizes, rules, sizes, folds);
    IntPredicate covered = cover ? addCover(counts) : label -> false;
    labels = ImbalanceCosts.ofShares(counts, shares, rules, folds, covered);
    state.add(labels);
    labelCosts = labels.holderCosts();
    annealer = new Annealer(state, random);
  }

  /** Returns the labels that are to be in every fold. */
  private IntPredicate addCover(Counts counts) {
    int[] holders = counts.holderCounts();
    IntPredicate covered =
        label -> holders[label] >= shares.length && holders[label] * smallestShare < SURELY_COVERED;
    state.add(
        ImbalanceCosts.ofPresence(counts.presence(covered), shares.length, rules, state.folds));
    return covered;
  }

  int[] run(double effort) {
    if (labelCosts.length > 0 && effort > 0) {
      searchLabels(steps(effort, labels.counts.entryCount()));
      Counts pairs = LabelPairs.of(groups, shares).capped(largestShare);
      long entries = (long) labels.counts.entryCount() + pairs.entryCount();
      searchPairs(pairs, steps(effort, entries) / (entries > CACHED_ENTRIES ? 3 : 1));
    }
    return state.folds;
  }

  private long steps(double effort, long entries) {
    return (long)
        (effort * (double) Math.min(MAX_STEPS, STEPS_AN_ENTRY * (entries + groups.count())));
  }

  /**
   * Plain descent settles most data in an instant. Annealing is for what it leaves, and insisting
   * for the last few labels, whose cost is too small to lead the search.
   */
  private void searchLabels(long steps) {
    double median = labelCosts[labelCosts.length / 2];
    Ramp cold = Ramp.flat(FROZEN * labelCosts[0]);
    anneal(steps / 20, cold);
    anneal(steps, new Ramp(FLUID * median, Math.min(FLUID * labelCosts[0], FROZEN * median)));
    state.returnToBest();
    if (labelsAreNearlySettled()) {
      labels.insist();
    }
    anneal(steps / 10, cold);
    labels.relent();
    state.returnToBest();
  }

  private boolean labelsAreNearlySettled() {
    return labels.openCount() <= labelCosts.length / NEARLY_SETTLED + 2;
  }

  private void searchPairs(Counts counts, long steps) {
    ImbalanceCosts pairs =
        ImbalanceCosts.ofShares(counts, shares, rules, state.folds, pair -> false);
    if (pairs.openCount() == 0) {
      return;
    }
    boolean labelsCanReturn = labelsAreNearlySettled();
    labels.settle();
    state.add(pairs);
    // However rare a pair is, one holder out of place costs about 1.
    double[] costs = pairs.holderCosts();
    double cost =
        Arrays.stream(costs).map(each -> Math.min(each, 1)).reduce(0, Double::sum) / costs.length;
    if (labelsCanReturn) {
      tradeLabelsForPairs(steps / 3, cost);
    } else {
      // No gain in pairs can pay for a loss in labels at this scale.
      double faint = FLUID * Math.min(FROZEN, labelCosts[0] / cost);
      double warm = Math.sqrt(FROZEN) * faint * cost;
      anneal(steps / 8, new Ramp(warm, FROZEN * faint * cost), Ramp.flat(faint));
    }
    state.returnToBest();
  }

  /**
   * Pairs can hardly move while every label must stay at its best. So they first weigh as much as
   * labels, and fade as the search cools. The result counts only if the labels come back as good.
   */
  private void tradeLabelsForPairs(long steps, double pairCost) {
    double halfFaded = Math.sqrt(FROZEN);
    double cool = FROZEN * pairCost;
    anneal(steps, new Ramp(FLUID * pairCost, cool), new Ramp(1, halfFaded));
    labels.insist();
    anneal(steps, new Ramp(cool, FROZEN * cool), new Ramp(halfFaded, FROZEN));
  }

  private void anneal(long steps, Ramp temperatures, Ramp... pairScale) {
    Ramp[] scales = new Ramp[state.tiers.length];
    // A fold that lacks a label costs more than the worst that one group can do to that label.
    scales[0] = Ramp.flat(2 / smallestShare);
    scales[scales.length - pairScale.length - 1] = Ramp.flat(1);
    System.arraycopy(pairScale, 0, scales, scales.length - pairScale.length, pairScale.length);
    annealer.run(steps, temperatures, scales);
  }
}
