package io.quern.core.strata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TargetsTest {
  @Test
  void theLeastCostIsThatOfTheBestDivision() {
    Random random = new Random(1);
    for (int trial = 0; trial < 500; trial++) {
      double[] shares = Targets.normalized(random.doubles(4).map(x -> 0.01 + x * x * x).toArray());
      int total = 1 + random.nextInt(20);
      double[] targets = Arrays.stream(shares).map(share -> share * total).toArray();
      double[] weights = Arrays.stream(shares).map(share -> 1 / share).toArray();
      assertThat(Targets.leastCost(total, targets, weights))
          .as("trial %d", trial)
          .isCloseTo(tryAll(total, targets, weights, 0), within(1e-9));
    }
  }

  private static double tryAll(int left, double[] targets, double[] weights, int fold) {
    if (fold == targets.length) {
      return left == 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    double least = Double.POSITIVE_INFINITY;
    for (int count = 0; count <= left; count++) {
      double cost = weights[fold] * Math.abs(count - targets[fold]);
      least = Math.min(least, cost + tryAll(left - count, targets, weights, fold + 1));
    }
    return least;
  }

  @Test
  void overfullFoldsKeepWhatTheyHaveAndTheRestShare() {
    double[] shares = {0.25, 0.25, 0.25, 0.25};
    assertThat(Targets.divide(100, shares, new long[] {40, 22, 0, 5}))
        .containsExactly(new double[] {40, 22, 19, 19}, within(1e-9));
  }
}
