package io.quern.core.boost;

import java.util.stream.IntStream;

/** Turns raw scores, held by output and then row, into predictions. */
final class Link {
  /** Steps of 1/64 make the cubic below good to 3e-9, far finer than a gradient's own step. */
  private static final int STEPS = 64;

  /** e^-32 is 1e-14: to a gradient, zero. */
  private static final int RANGE = 32;

  private static final double[] DECAY =
      IntStream.rangeClosed(0, RANGE * STEPS)
          .mapToDouble(step -> StrictMath.exp(-step / (double) STEPS))
          .toArray();

  private Link() {}

  /** To full precision, in place. */
  static void predict(Objective objective, double[][] scores) {
    for (int row = 0; row < scores[0].length; row++) {
      if (objective == Objective.BINARY) {
        scores[0][row] = 1 / (1 + StrictMath.exp(-scores[0][row]));
      } else if (objective == Objective.MULTICLASS) {
        double largest = largest(scores, row);
        for (double[] output : scores) {
          output[row] = StrictMath.exp(output[row] - largest);
        }
        normalize(scores, row);
      }
    }
  }

  /** The logistic function to a gradient's precision, several times faster than by exp. */
  static void roughLogistic(double[] scores, double[] chances) {
    for (int row = 0; row < scores.length; row++) {
      double upper = 1 / (1 + roughDecay(Math.abs(scores[row])));
      chances[row] = 0.5 + Math.copySign(upper - 0.5, scores[row]);
    }
  }

  static void roughSoftmax(double[][] scores, double[][] chances) {
    for (int row = 0; row < scores[0].length; row++) {
      double largest = largest(scores, row);
      for (int output = 0; output < scores.length; output++) {
        chances[output][row] = roughDecay(largest - scores[output][row]);
      }
      normalize(chances, row);
    }
  }

  /** e^-x, for x of at least 0. */
  private static double roughDecay(double x) {
    if (x >= RANGE) {
      return 0;
    }
    int step = (int) (x * STEPS);
    double rest = x - step * (1.0 / STEPS);
    return DECAY[step] * (1 - rest * (1 - rest * (0.5 - rest * (1.0 / 6))));
  }

  private static double largest(double[][] scores, int row) {
    double largest = Double.NEGATIVE_INFINITY;
    for (double[] output : scores) {
      largest = Math.max(largest, output[row]);
    }
    return largest;
  }

  private static void normalize(double[][] weights, int row) {
    double sum = 0;
    for (double[] output : weights) {
      sum += output[row];
    }
    for (double[] output : weights) {
      output[row] /= sum;
    }
  }
}
