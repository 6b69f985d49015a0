package io.quern.core.judge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.quern.core.flock.Bins;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DriftTest {
  private final Random random = new Random(1);
  private final Bins numbers =
      Bins.numeric(
          IntStream.rangeClosed(-100, 100)
              .mapToDouble(i -> i == 100 ? Double.POSITIVE_INFINITY : i / 30.0)
              .toArray(),
          0);

  @Test
  void isTheSumOverLevelsWithMissingAndUnlistedOnesApart() {
    Bins levels = Bins.categorical(List.of("a", "b"), 0);

    Drift drift = Drift.of(levels, new long[] {600, 300, 0, 100}, new long[] {20, 30, 10, 40});

    double expected =
        -0.4 * Math.log(0.2 / 0.6) + 0.0995 * Math.log(0.1 / 0.0005) + 0.3 * Math.log(4);
    assertThat(drift.psi()).isCloseTo(expected, within(1e-12));
    assertThat(drift.isLarge()).isTrue();
  }

  @Test
  void aShiftOfOneDeviationGivesAnIndexNearOne() {
    Drift drift = Drift.of(numbers, sample(50_000, 0), sample(50_000, 1));

    assertThat(drift.psi()).isBetween(0.85, 1.0);
  }

  @Test
  void fewRowsOfTheSamePopulationAreNoLargeShift() {
    long[] before = sample(5_000, 0);
    for (int rows = 1; rows < 400; rows++) {
      assertThat(Drift.of(numbers, before, sample(rows, 0)).isLarge())
          .as("%d rows", rows)
          .isFalse();
    }
    assertThat(Drift.of(numbers, before, before).psi()).isZero();
  }

  private long[] sample(int rows, double mean) {
    long[] counts = new long[numbers.count()];
    IntStream.range(0, rows).forEach(row -> counts[numbers.binOf(mean + random.nextGaussian())]++);
    return counts;
  }
}
