package io.quern.core.boost;

/**
 * Each row's gradient and hessian as two fixed-point numbers in one long, so that a histogram
 * update is a single addition. Sums of integers are exact, which makes a tree independent of the
 * order of rows and lets a sibling's histogram be had by subtraction with no rounding.
 *
 * <p>The hessian is the unsigned low field. Both fields have room for the sum of {@link #BATCH}
 * rows. That leaves steps of 2^-19 for a class's gradient, which is an error in a probability, and
 * 2^-37 of the largest residual for regression, whose hessian is just 1.
 */
final class Gradients {
  /** Larger batches would cost precision, and smaller ones time in emptying their sums. */
  static final int BATCH = 4095;

  private static final int BATCH_BITS = 12;
  private static final int CLASS_GRADIENT_BITS = 19;
  private static final int CLASS_HESSIAN_BITS = 20;
  private static final int RESIDUAL_BITS = 37;

  final long[] packed;
  int hessianBits;
  double gradientStep;
  double hessianStep;

  Gradients(int rows) {
    packed = new long[rows];
  }

  long gradient(long sum) {
    return sum >> hessianBits;
  }

  long hessian(long sum) {
    return sum & ((1L << hessianBits) - 1);
  }

  /** For squared error. */
  void setResiduals(double[] scores, double[] targets) {
    double largest = Double.MIN_NORMAL;
    for (int row = 0; row < packed.length; row++) {
      double residual = Math.abs(scores[row] - targets[row]);
      largest = residual > largest ? residual : largest;
    }
    hessianBits = BATCH_BITS;
    hessianStep = 1;
    gradientStep = Math.scalb(1.0, Math.getExponent(largest) + 1 - RESIDUAL_BITS);
    for (int row = 0; row < packed.length; row++) {
      long gradient = (long) Math.rint((scores[row] - targets[row]) / gradientStep);
      packed[row] = (gradient << BATCH_BITS) + 1;
    }
  }

  /** For log loss on one class, whose hessian is {@code factor * p * (1 - p)}. */
  void setChances(double[] chances, double[] targets, int positive, double factor) {
    hessianBits = CLASS_HESSIAN_BITS + BATCH_BITS;
    gradientStep = Math.scalb(1.0, -CLASS_GRADIENT_BITS);
    // p * (1 - p) is at most a quarter.
    hessianStep = Math.scalb(factor, -CLASS_HESSIAN_BITS - 2);
    for (int row = 0; row < packed.length; row++) {
      double chance = chances[row];
      // 1 if the row is of this class, without a branch.
      long hit = (((int) targets[row] ^ positive) - 1L) >>> 63;
      long gradient = (long) (chance * (1 << CLASS_GRADIENT_BITS) + 0.5);
      long hessian = (long) (chance * (1 - chance) * (4 << CLASS_HESSIAN_BITS) + 0.5);
      gradient -= hit << CLASS_GRADIENT_BITS;
      packed[row] = (gradient << (CLASS_HESSIAN_BITS + BATCH_BITS)) + Math.max(1, hessian);
    }
  }
}
