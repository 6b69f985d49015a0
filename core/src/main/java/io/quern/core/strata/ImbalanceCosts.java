package io.quern.core.strata;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * How far each fold is from its target for one kind of feature, kept current as groups move.
 *
 * <p>A feature costs the sum over folds of {@code |count - target| / (share * total)}. Its excess
 * is what it costs above the least that whole numbers allow, and it is open while that is positive.
 */
final class ImbalanceCosts {
  /** Far below any real difference in a count, and far above the rounding of its running sums. */
  private static final double NOISE = 1e-5;

  /** Tenfold in about 200 tries, so that cheap mends get their chance first. */
  private static final double INSISTENCE = 1.01;

  /** A hundred times the weight of the rarest feature. */
  private static final double MAX_URGENCY = 100;

  final Counts counts;

  /** For each feature, the movable groups that hold it. */
  final int[][] holders;

  private final double[][] gaps;
  private final double[] foldWeights;
  private final double[] weights;

  /** The weights as prices see them. */
  private final double[] urgencies;

  private final double[] excesses;
  private final int[] open;
  private final int[] openPlaces;
  private boolean insisting;
  private int openCount;
  private double excess;

  private interface TargetRule {
    double[] targets(int feature, long total);
  }

  private ImbalanceCosts(
      Counts counts, Rules rules, int[] folds, double[] foldWeights, TargetRule rule) {
    this.counts = counts;
    this.foldWeights = foldWeights;
    holders = counts.holders(rules::isMovable);
    int featureCount = counts.featureCount;
    gaps = new double[foldWeights.length][featureCount];
    weights = new double[featureCount];
    excesses = new double[featureCount];
    open = new int[featureCount];
    openPlaces = new int[featureCount];
    Arrays.fill(openPlaces, -1);
    long[] totals = counts.totals();
    long[][] held = counts.byFold(folds, foldWeights.length);
    for (int feature = 0; feature < featureCount; feature++) {
      if (holders[feature].length > 0) {
        double[] targets = rule.targets(feature, totals[feature]);
        double cost = 0;
        for (int fold = 0; fold < targets.length; fold++) {
          gaps[fold][feature] = (double) held[fold][feature] - targets[fold];
          cost += foldWeights[fold] * Math.abs(gaps[fold][feature]);
        }
        weights[feature] = 1.0 / (double) totals[feature];
        addExcess(feature, cost - Targets.leastCost(totals[feature], targets, foldWeights));
      }
    }
    urgencies = weights.clone();
  }

  /** Aims at each fold's share of every feature, and at one or more of each {@code covered}. */
  static ImbalanceCosts ofShares(
      Counts counts, double[] shares, Rules rules, int[] folds, IntPredicate covered) {
    long[][] pinned = counts.byFold(rules.pins, shares.length);
    long[] minimums = new long[shares.length];
    TargetRule rule =
        (feature, total) -> {
          int least = covered.test(feature) ? 1 : 0;
          Arrays.setAll(minimums, fold -> Math.max(pinned[fold][feature], least));
          if (Arrays.stream(minimums).sum() > total) {
            Arrays.setAll(minimums, fold -> pinned[fold][feature]);
          }
          return Targets.divide(total, shares, minimums);
        };
    return new ImbalanceCosts(
        counts, rules, folds, Arrays.stream(shares).map(s -> 1 / s).toArray(), rule);
  }

  /** Aims at one holder a fold. The excess is then 2 for each fold that lacks a feature. */
  static ImbalanceCosts ofPresence(Counts presence, int foldCount, Rules rules, int[] folds) {
    double[] ones = new double[foldCount];
    Arrays.fill(ones, 1);
    ImbalanceCosts costs =
        new ImbalanceCosts(presence, rules, folds, ones, (feature, total) -> ones);
    Arrays.fill(costs.weights, 1);
    Arrays.fill(costs.urgencies, 1);
    costs.excess = Arrays.stream(costs.excesses).reduce(0, Double::sum);
    return costs;
  }

  double excess() {
    return openCount == 0 ? 0 : excess;
  }

  double excess(int feature) {
    return excesses[feature] * weights[feature];
  }

  int openCount() {
    return openCount;
  }

  int openFeature(int index) {
    return open[index];
  }

  /** For each feature that can move, about what a holder in the wrong fold costs. Sorted. */
  double[] holderCosts() {
    int[] holderCounts = counts.holderCounts();
    return IntStream.range(0, holders.length)
        .filter(feature -> holders[feature].length > 0)
        .mapToDouble(feature -> (double) foldWeights.length / holderCounts[feature])
        .sorted()
        .toArray();
  }

  /** Takes the present cost of every feature as its least, so that only a loss opens it. */
  void settle() {
    Arrays.fill(excesses, 0);
    Arrays.fill(openPlaces, -1);
    openCount = 0;
    excess = 0;
  }

  /** Until {@link #relent}, a feature's price rises each time that a try leaves it open. */
  void insist() {
    insisting = true;
  }

  void relent() {
    insisting = false;
    System.arraycopy(weights, 0, urgencies, 0, weights.length);
  }

  void noteTry(int feature) {
    if (insisting && openPlaces[feature] >= 0) {
      urgencies[feature] = Math.min(urgencies[feature] * INSISTENCE, MAX_URGENCY);
    }
  }

  double gap(int fold, int feature) {
    return gaps[fold][feature];
  }

  /** The change in cost if a fold gained {@code change} of a feature. */
  double unitPrice(int fold, int feature, int change) {
    double gap = gaps[fold][feature];
    return urgencies[feature] * foldWeights[fold] * (Math.abs(gap + change) - Math.abs(gap));
  }

  /** The change in cost if a group moved. */
  double price(int group, int from, int to) {
    double[] source = gaps[from];
    double[] sink = gaps[to];
    double leaving = 0;
    double arriving = 0;
    for (int entry = counts.starts[group]; entry < counts.starts[group + 1]; entry++) {
      int feature = counts.features[entry];
      double count = counts.counts[entry];
      double weight = urgencies[feature];
      leaving += weight * (Math.abs(source[feature] - count) - Math.abs(source[feature]));
      arriving += weight * (Math.abs(sink[feature] + count) - Math.abs(sink[feature]));
    }
    return foldWeights[from] * leaving + foldWeights[to] * arriving;
  }

  /** Moves a group for the sake of prices only. The caller shifts it back before any move. */
  void shift(int group, int from, int to) {
    double[] source = gaps[from];
    double[] sink = gaps[to];
    for (int entry = counts.starts[group]; entry < counts.starts[group + 1]; entry++) {
      source[counts.features[entry]] -= counts.counts[entry];
      sink[counts.features[entry]] += counts.counts[entry];
    }
  }

  void move(int group, int from, int to) {
    for (int entry = counts.starts[group]; entry < counts.starts[group + 1]; entry++) {
      int feature = counts.features[entry];
      int count = counts.counts[entry];
      addExcess(feature, add(from, feature, -count) + add(to, feature, count));
    }
  }

  private double add(int fold, int feature, int count) {
    double before = gaps[fold][feature];
    gaps[fold][feature] = before + count;
    return foldWeights[fold] * (Math.abs(before + count) - Math.abs(before));
  }

  private void addExcess(int feature, double change) {
    excesses[feature] += change;
    excess += weights[feature] * change;
    int place = openPlaces[feature];
    if (excesses[feature] > NOISE && place < 0) {
      openPlaces[feature] = openCount;
      open[openCount++] = feature;
    } else if (excesses[feature] <= NOISE && place >= 0) {
      open[place] = open[--openCount];
      openPlaces[open[place]] = place;
      openPlaces[feature] = -1;
    }
  }
}
