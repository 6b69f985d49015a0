package io.quern.core.judge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Targets;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void aucAndAveragePrecisionEqualTheirDefinitions() {
    Random random = new Random(1);
    double[] targets = random.ints(300, 0, 2).asDoubleStream().toArray();
    double[] scores = random.ints(300, 0, 12).asDoubleStream().toArray();
    double[] weights = random.ints(300, 0, 5).asDoubleStream().toArray();
    double right = 0;
    double pairs = 0;
    double precision = 0;
    double hits = 0;
    for (int a = 0; a < targets.length; a++) {
      double above = 0;
      double hitsAbove = 0;
      for (int b = 0; b < targets.length; b++) {
        if (targets[a] > targets[b]) {
          right += weights[a] * weights[b] * (1 + Math.signum(scores[a] - scores[b])) / 2;
          pairs += weights[a] * weights[b];
        }
        above += scores[b] >= scores[a] ? weights[b] : 0;
        hitsAbove += scores[b] >= scores[a] ? weights[b] * targets[b] : 0;
      }
      precision += weights[a] * targets[a] * hitsAbove / above;
      hits += weights[a] * targets[a];
    }

    Ranking ranking = Ranking.of(Targets.weighted(targets, weights), 1, scores);
    assertThat(ranking.auc()).isEqualTo(right / pairs);
    assertThat(ranking.averagePrecision()).isCloseTo(precision / hits, within(1e-12));
    assertThat(Metrics.auc(Targets.of(new double[300]), new double[][] {scores})).isNaN();
  }

  @Test
  void calibrationFindsChancesThatAreTwiceTooHigh() {
    Random random = new Random(2);
    double[] chances = random.doubles(50_000).toArray();
    double[] targets =
        Arrays.stream(chances).map(p -> random.nextDouble() < p / 2 ? 1 : 0).toArray();

    double[][] points = Ranking.of(Targets.of(targets), 1, chances).calibration(10, 20);

    assertThat(points.length).isEqualTo(10);
    for (int band = 0; band < 10; band++) {
      double middle = (band + 0.5) / 10;
      assertThat(points[band]).containsExactly(new double[] {middle, middle / 2}, within(0.025));
    }
    assertThat(
            Ranking.of(Targets.of(0, 1, 1, 1), 1, new double[] {0.5, 0.5, 0.5, 0.5})
                .calibration(4, 1))
        .isDeepEqualTo(new double[][] {{0.5, 0.75}});
  }

  @Test
  void anExactSumIsThatOfBigDecimals() {
    Random random = new Random(3);
    for (int round = 0; round < 20; round++) {
      int power = random.nextInt(2060) - 1070;
      double[] terms =
          random.doubles(50).map(term -> Math.scalb(term, power + random.nextInt(25))).toArray();
      long[] counters = new long[1 + ExactSum.SIZE];
      Arrays.stream(terms).forEach(term -> ExactSum.add(counters, 1, term));

      assertThat(ExactSum.value(counters, 1))
          .isEqualTo(
              Arrays.stream(terms)
                  .mapToObj(BigDecimal::new)
                  .reduce(BigDecimal.ZERO, BigDecimal::add)
                  .doubleValue());
    }
  }

  @Test
  void runningScoresAreThoseOfAllRowsAtOnce() {
    Random random = new Random(4);
    double[][] chances = {random.doubles(5_000).toArray()};
    Targets truth =
        Targets.weighted(
            Arrays.stream(chances[0]).map(p -> random.nextDouble() < p ? 1 : 0).toArray(),
            random.doubles(5_000, 0, 1e-6).toArray());
    RunningScores classes =
        new RunningScores(BoostOptions.builder().objective(Objective.BINARY).build(), 1e-6);
    RunningScores numbers = new RunningScores(BoostOptions.builder().build(), 1e-6);
    long[] ofClasses = new long[classes.size()];
    long[] ofNumbers = new long[numbers.size()];

    for (int row = 0; row < truth.rows(); row++) {
      classes.add(ofClasses, chances, row, truth.value(row), truth.weight(row));
      numbers.add(ofNumbers, chances, row, truth.value(row), truth.weight(row));
    }

    assertThat(classes.logLoss(ofClasses))
        .isCloseTo(Metrics.logLoss(truth, chances), within(1e-12));
    assertThat(classes.accuracy(ofClasses))
        .isCloseTo(Metrics.accuracy(truth, chances), within(1e-12));
    assertThat(classes.rankings(ofClasses).get(0).auc())
        .isCloseTo(Metrics.auc(truth, chances), within(2e-5));
    assertThat(numbers.rmse(ofNumbers)).isCloseTo(Metrics.rmse(truth, chances[0]), within(1e-12));
    assertThat(numbers.mae(ofNumbers)).isCloseTo(Metrics.mae(truth, chances[0]), within(1e-12));
  }

  @Test
  void scoresClasses() {
    Targets targets = Targets.of(0, 1, 1, 0);
    double[][] chances = {{0.5, 0.25, 0.5, 0.25}, {0.25, 0.5, 0.25, 0.25}, {0.25, 0.25, 0.25, 0.5}};

    assertThat(Metrics.accuracy(targets, chances)).isEqualTo(0.5);
    assertThat(Metrics.logLoss(targets, chances)).isCloseTo(1.5 * Math.log(2), within(1e-12));
    assertThat(Metrics.auc(targets, chances)).isEqualTo((0.5 + 0.75) / 2);
    assertThat(Ranking.of(targets, 1, new double[] {0.1, 0.9, 0.3, 0.4}).roc(2))
        .containsExactly(0.5, 1, 1);
  }

  @Test
  void scoresNumbers() {
    Targets targets = Targets.of(0, 4);
    double[] values = {1, 3};

    assertThat(Metrics.rmse(targets, values)).isEqualTo(1);
    assertThat(Metrics.mae(targets, values)).isEqualTo(1);
    assertThat(Metrics.r2(targets, values)).isEqualTo(0.75);
  }
}
