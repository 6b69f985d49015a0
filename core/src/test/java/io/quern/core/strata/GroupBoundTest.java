package io.quern.core.strata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GroupBoundTest {
  private static double leastByTrying(int[] holders, int next, long[] counts, double[] shares) {
    if (next == holders.length) {
      double cost = 0;
      for (int fold = 0; fold < shares.length; fold++) {
        cost += Math.abs(counts[fold] / shares[fold] - Arrays.stream(counts).sum());
      }
      return cost;
    }
    double least = Double.POSITIVE_INFINITY;
    for (int fold = 0; fold < shares.length; fold++) {
      counts[fold] += holders[next];
      least = Math.min(least, leastByTrying(holders, next + 1, counts, shares));
      counts[fold] -= holders[next];
    }
    return least;
  }

  @Test
  void isTheOptimumGivenStepsEnoughAndNeverAboveIt() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      double[] shares =
          Targets.normalized(
              random.ints(2 + seed % 3, 1, seed % 2 == 0 ? 2 : 9).asDoubleStream().toArray());
      int[] holders =
          random
              .ints(1 + random.nextInt(7), -2 - random.nextInt(9), 0)
              .sorted()
              .map(Math::abs)
              .toArray();
      int[] several = Arrays.stream(holders).filter(count -> count > 1).toArray();
      long total = Arrays.stream(holders).sum();
      double optimum = leastByTrying(holders, 0, new long[shares.length], shares);
      assertThat(new GroupBound(shares, total).least(several, Double.MAX_VALUE, Long.MAX_VALUE))
          .as("seed %d", seed)
          .isCloseTo(optimum, within(1e-9));
      assertThat(new GroupBound(shares, total).least(several, Double.MAX_VALUE, random.nextInt(40)))
          .as("seed %d", seed)
          .isLessThanOrEqualTo(optimum + 1e-9);
    }
  }

  @Test
  void provesFoldsOptimalThatOneGroupKeepsAboveThePlainBound() {
    Groups groups = new Sample(1).add(1, 3, 0).add(3, 1, 0).groups();
    double[] thirds = {1, 1, 1};
    Balance best = Balance.ofLabels(groups, new int[] {0, 1, 1, 2}, thirds);
    assertThat(best.bound(0)).isCloseTo(0, within(1e-12));
    assertThat(best.groupBounds()[0]).isCloseTo(best.deviation(0), within(1e-12));
    Balance worse = Balance.ofLabels(groups, new int[] {0, 0, 1, 2}, thirds);
    assertThat(worse.groupBounds()[0])
        .isCloseTo(1.0 / 3, within(1e-12))
        .isLessThan(worse.deviation(0));
  }
}
