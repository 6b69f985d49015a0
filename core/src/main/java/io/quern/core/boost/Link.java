package io.quern.core.boost;

import java.util.stream.IntStream;

/** Turns raw scores, held by output and then row, into predictions and losses. */
public final class Link {
  /** Steps of 1/64 make the cubic below good to 3e-9, far finer than a gradient's own step. */
  private static final int STEPS = 64;

  /** e^-32 is 1e-14: to a gradient, zero. */
  private static final int RANGE = 32;

  private static final double[] DECAY =
      IntStream.rangeClosed(0, RANGE * STEPS)
          .mapToDouble(step -> StrictMath.exp(-step / (double) STEPS))
          .toArray();

  private static final double ROOT_OF_TWO = Math.sqrt(2);
  private static final double LOG_OF_TWO = StrictMath.log(2);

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
  static void roughLogistic(double[] scores, double[] chances, int from, int to) {
    for (int row = from; row < to; row++) {
      double upper = 1 / (1 + roughDecay(Math.abs(scores[row])));
      chances[row] = 0.5 + Math.copySign(upper - 0.5, scores[row]);
    }
  }

  static void roughSoftmax(double[][] scores, double[][] chances, int from, int to) {
    for (int row = from; row < to; row++) {
      double largest = largest(scores, row);
      for (int output = 0; output < scores.length; output++) {
        chances[output][row] = roughDecay(largest - scores[output][row]);
      }
      normalize(chances, row);
    }
  }

  /** A row's squared error or log loss, to eight places and several times faster than by log. */
  public static double roughLoss(Objective objective, double[][] scores, int row, double target) {
    double score = scores[objective == Objective.MULTICLASS ? (int) target : 0][row];
    if (objective == Objective.REGRESSION) {
      return (score - target) * (score - target);
    }
    if (objective == Objective.BINARY) {
      return roughLog(1 + roughDecay(Math.abs(score))) + Math.max(0, score * (1 - 2 * target));
    }
    double largest = largest(scores, row);
    double sum = 0;
    for (double[] output : scores) {
      sum += roughDecay(largest - output[row]);
    }
    return roughLog(sum) + largest - score;
  }

  /** For x of at least 1, by the series of the inverse hyperbolic tangent. */
  private static double roughLog(double x) {
    int twos = Math.getExponent(x * ROOT_OF_TWO);
    double rest = x / (1L << twos);
    double z = (rest - 1) / (rest + 1);
    double s = z * z;
    return twos * LOG_OF_TWO
        + 2 * z * (1 + s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9)))));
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
