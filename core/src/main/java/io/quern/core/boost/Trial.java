package io.quern.core.boost;

import io.quern.core.flock.FlockTable;
import java.util.Arrays;

/** Rows to learn from and rows to be scored on, with their targets. */
public final class Trial {
  final FlockTable train;
  final double[] trainTargets;
  final FlockTable test;
  final double[] testTargets;

  private Trial(FlockTable train, double[] trainTargets, FlockTable test, double[] testTargets) {
    this.train = train;
    this.trainTargets = trainTargets;
    this.test = test;
    this.testTargets = testTargets;
  }

  /** Both lists of rows ascend. */
  public static Trial of(FlockTable table, double[] targets, int[] trainRows, int[] testRows) {
    return new Trial(
        table.select(trainRows),
        pick(targets, trainRows),
        table.select(testRows),
        pick(targets, testRows));
  }

  /** The values at these rows. */
  public static double[] pick(double[] values, int[] rows) {
    return Arrays.stream(rows).mapToDouble(row -> values[row]).toArray();
  }

  Trial project(int[] features) {
    return new Trial(train.project(features), trainTargets, test.project(features), testTargets);
  }

  /** The held-out R² or AUC of a model trained with these options. */
  double score(BoostOptions options) {
    double[][] predicted = Booster.train(train, trainTargets, options).predict(test);
    return options.objective == Objective.REGRESSION
        ? Metrics.r2(testTargets, predicted[0])
        : Metrics.auc(testTargets, predicted);
  }
}
