package io.quern.core.boost;

import java.io.Serializable;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/** By row, the number or class to predict, and how much the row counts. It shares its arrays. */
public final class Targets implements Serializable {
  private static final long serialVersionUID = 1;

  /** The square of a weighted sum of residuals must stay finite. */
  public static final double MAX_WEIGHT = 1e30;

  private static final double[] EQUAL = {};

  final double[] values;
  private final double[] weights;

  private Targets(double[] values, double[] weights) {
    this.values = values;
    this.weights = weights;
  }

  /** Every row counts once. */
  public static Targets of(double... values) {
    return new Targets(values, EQUAL);
  }

  /** Takes a weight from 0 to {@link #MAX_WEIGHT} for each row. */
  public static Targets weighted(double[] values, double[] weights) {
    if (weights.length != values.length
        || !Arrays.stream(weights).allMatch(weight -> weight >= 0 && weight <= MAX_WEIGHT)) {
      throw new IllegalArgumentException(
          "Each of the %d rows needs a weight from 0 to %s.".formatted(values.length, MAX_WEIGHT));
    }
    return new Targets(values, weights);
  }

  public int rows() {
    return values.length;
  }

  public double value(int row) {
    return values[row];
  }

  public double weight(int row) {
    return weights.length == 0 ? 1 : weights[row];
  }

  public boolean isWeighted() {
    return weights.length > 0;
  }

  /** The targets of these rows. */
  public Targets pick(int[] rows) {
    return new Targets(pick(values, rows), isWeighted() ? pick(weights, rows) : EQUAL);
  }

  /** The values at these rows. */
  public static double[] pick(double[] values, int[] rows) {
    return Arrays.stream(rows).mapToDouble(row -> values[row]).toArray();
  }

  public double totalWeight() {
    return isWeighted() ? sum(value -> 1) : values.length;
  }

  /** The best constant prediction, by output: the mean, or the share of the output's class. */
  public double[] means(BoostOptions options) {
    double total = totalWeight();
    double[] means = new double[options.outputs()];
    for (int output = 0; output < means.length; output++) {
      int positive = options.classOf(output);
      boolean quantity = options.objective == Objective.REGRESSION;
      means[output] = sum(value -> quantity ? value : value == positive ? 1 : 0) / total;
    }
    return means;
  }

  // Sorted, so that the order of rows cannot change the rounding.
  private double sum(DoubleUnaryOperator term) {
    double[] terms = new double[values.length];
    Arrays.setAll(terms, row -> weight(row) * term.applyAsDouble(values[row]));
    Arrays.sort(terms);
    double sum = 0;
    for (double each : terms) {
      sum += each;
    }
    return sum;
  }
}
