package io.quern.core.judge;

import io.quern.core.flock.Bins;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Scores every feature on its own, all at once, from histograms. A feature predicts the mean
 * training target of a row's bin.
 */
final class SingleFeatures {
  private final Trial trial;
  private final double[][] trainRows;
  private final double[][] testRows;

  SingleFeatures(Trial trial) {
    this.trial = trial;
    trainRows = trial.train.histograms(map(trial.trainTargets, target -> 1));
    testRows = trial.test.histograms(map(trial.testTargets, target -> 1));
  }

  /** By feature, the held-out R² for this function of the target. */
  double[] r2(DoubleUnaryOperator function) {
    // Centred, so that a large common offset does not swamp the sums of squares.
    double centre = Metrics.mean(map(trial.trainTargets, function));
    DoubleUnaryOperator centred = target -> function.applyAsDouble(target) - centre;
    double[] test = map(trial.testTargets, centred);
    double[][] trainSums = trial.train.histograms(map(trial.trainTargets, centred));
    double[][] testSums = trial.test.histograms(test);
    double meanSquare = Metrics.mean(map(test, value -> value * value));
    double variance = Metrics.variance(test);
    double[] scores = new double[trainSums.length];
    for (int feature = 0; feature < scores.length; feature++) {
      double[] means = means(feature, trainSums[feature], 0);
      double saved = 0;
      for (int bin = 0; bin < means.length; bin++) {
        saved += means[bin] * (2 * testSums[feature][bin] - testRows[feature][bin] * means[bin]);
      }
      scores[feature] =
          variance > 0 ? 1 - (meanSquare - saved / test.length) / variance : Double.NaN;
    }
    return scores;
  }

  /** By feature, the held-out AUC for one class against the rest. */
  double[] auc(int positive) {
    DoubleUnaryOperator isPositive = target -> target == positive ? 1 : 0;
    double[] train = map(trial.trainTargets, isPositive);
    double[][] trainHits = trial.train.histograms(train);
    double[][] testHits = trial.test.histograms(map(trial.testTargets, isPositive));
    double share = Metrics.mean(train);
    return IntStream.range(0, trainHits.length)
        .mapToDouble(f -> auc(means(f, trainHits[f], share), testHits[f], testRows[f]))
        .toArray();
  }

  private static double auc(double[] scores, double[] hits, double[] rows) {
    int[] order = IntStream.range(0, scores.length).toArray();
    IntArrays.mergeSort(order, (a, b) -> Double.compare(scores[b], scores[a]));
    Ranking ranking = new Ranking((long) Arrays.stream(rows).sum());
    for (int bin : order) {
      ranking.add(scores[bin], hits[bin], rows[bin] - hits[bin]);
    }
    return ranking.auc();
  }

  /** A bin with no training rows takes the mean of the numbers below it, or else of all rows. */
  private double[] means(int feature, double[] sums, double overall) {
    Bins bins = trial.train.plan().binning().bins(feature);
    double[] means = new double[sums.length];
    for (int bin = 0; bin < means.length; bin++) {
      boolean ordered = !bins.isCategorical() && bin > 0 && bin < bins.missing();
      double fallback = ordered ? means[bin - 1] : overall;
      means[bin] = trainRows[feature][bin] > 0 ? sums[bin] / trainRows[feature][bin] : fallback;
    }
    return means;
  }

  private static double[] map(double[] values, DoubleUnaryOperator function) {
    return Arrays.stream(values).map(function).toArray();
  }
}
