package io.quern.core.boost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void aucIsTheShareOfPairsInTheRightOrder() {
    Random random = new Random(1);
    double[] targets = random.ints(300, 0, 2).asDoubleStream().toArray();
    double[] scores = random.ints(300, 0, 12).asDoubleStream().toArray();
    double right = 0;
    int pairs = 0;
    for (int a = 0; a < targets.length; a++) {
      for (int b = 0; b < targets.length; b++) {
        if (targets[a] > targets[b]) {
          right += (1 + Math.signum(scores[a] - scores[b])) / 2;
          pairs++;
        }
      }
    }

    assertThat(Metrics.auc(targets, new double[][] {scores})).isEqualTo(right / pairs);
    assertThat(Metrics.auc(new double[300], new double[][] {scores})).isNaN();
  }

  @Test
  void scoresClasses() {
    double[] targets = {0, 1, 1, 0};
    double[][] chances = {{0.5, 0.25, 0.5, 0.25}, {0.25, 0.5, 0.25, 0.25}, {0.25, 0.25, 0.25, 0.5}};

    assertThat(Metrics.accuracy(targets, chances)).isEqualTo(0.5);
    assertThat(Metrics.logLoss(targets, chances)).isCloseTo(1.5 * Math.log(2), within(1e-12));
    assertThat(Metrics.auc(targets, chances)).isEqualTo((0.5 + 0.75) / 2);
    assertThat(Metrics.roc(targets, 1, new double[] {0.1, 0.9, 0.3, 0.4}, 2))
        .containsExactly(0.5, 1, 1);
  }

  @Test
  void scoresNumbers() {
    double[] targets = {0, 4};
    double[] values = {1, 3};

    assertThat(Metrics.rmse(targets, values)).isEqualTo(1);
    assertThat(Metrics.mae(targets, values)).isEqualTo(1);
    assertThat(Metrics.r2(targets, values)).isEqualTo(0.75);
  }
}
