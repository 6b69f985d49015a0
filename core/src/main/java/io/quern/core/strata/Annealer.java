package io.quern.core.strata;

import io.quern.core.Cancellation;
import java.util.Arrays;

/**
 * Simulated annealing over the tiers of costs of a search state.
 *
 * <p>Fold sizes may leave their ranges, at a price that rises while they are out and falls while
 * they are in. That lets a chain of single moves do what no swap can.
 */
final class Annealer {
  private static final int STAGES = 100;

  /** One try in this many starts from any group, so that settled features can give way. */
  private static final int WANDERING = 8;

  /** The size price rises by this factor a try: tenfold in about 2,000 tries. */
  private static final double SQUEEZE = 1.001;

  /** It falls faster than it rises, since sizes need to be in range only now and then. */
  private static final double RELAX = 1.01;

  /** Far above the cost of any group, and a stop short of overflow. */
  private static final double MAX_SIZE_SCALE = 1e9;

  /** A value that changes by the same factor at each stage. */
  record Ramp(double first, double last) {
    static Ramp flat(double value) {
      return new Ramp(value, value);
    }

    double at(int stage) {
      return first * StrictMath.pow(last / first, (double) stage / STAGES);
    }
  }

  private final SearchState state;
  private final Exchanger exchanger;
  private final SplitMix64 random;
  private final double meanGroupSize;

  /**
   * The least temperature, in size prices. Large groups seldom fit a range by one change, so a
   * rising price must melt the assignment and not freeze it. It is 0 for groups of one.
   */
  private final double melting;

  Annealer(SearchState state, SplitMix64 random) {
    this.state = state;
    this.random = random;
    exchanger = new Exchanger(state, random);
    meanGroupSize =
        Math.max(1, (double) Arrays.stream(state.groupSizes).sum() / state.folds.length);
    melting = StrictMath.log(meanGroupSize) / 2;
  }

  /** Searches on from the present assignment. There is a scale for each tier. */
  void run(long steps, Ramp temperatures, Ramp... scales) {
    long start = exchanger.steps;
    for (int stage = 1; stage <= STAGES; stage++) {
      exchanger.scales = new double[scales.length];
      for (int tier = 0; tier < scales.length; tier++) {
        exchanger.scales[tier] = scales[tier].at(stage);
      }
      double temperature = temperatures.at(stage);
      while (exchanger.steps - start < steps / STAGES * stage && !state.isPerfect()) {
        Cancellation.check();
        if (tryChange(
            Math.max(temperature, melting * exchanger.sizeScale) * random.exponential())) {
          state.keepIfBest();
        }
        priceSizes(temperature / meanGroupSize);
      }
    }
  }

  private boolean tryChange(double allowance) {
    ImbalanceCosts[] tiers = state.tiers;
    if (random.below(WANDERING) > 0) {
      int first = random.below(tiers.length);
      for (int i = 0; i < tiers.length; i++) {
        ImbalanceCosts costs = tiers[(first + i) % tiers.length];
        if (costs.openCount() > 0) {
          return exchanger.mend(costs, allowance);
        }
      }
    }
    return exchanger.wander(allowance);
  }

  private void priceSizes(double floor) {
    double scale = exchanger.sizeScale;
    scale = state.sizes.overhang() > 0 ? scale * SQUEEZE : scale / RELAX;
    exchanger.sizeScale = Math.min(MAX_SIZE_SCALE, Math.max(floor, scale));
  }
}
