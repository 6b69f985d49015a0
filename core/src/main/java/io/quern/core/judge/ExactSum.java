package io.quern.core.judge;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * A sum of finite doubles that are not negative, held without rounding in {@link #SIZE} counters.
 * Sums merge by adding their counters, so neither order nor partitioning changes the result.
 *
 * <p>Counter i holds multiples of 2^(18 i - 1074), and has room for 2^45 terms.
 */
public final class ExactSum {
  private static final int DIGIT_BITS = 18;
  private static final int FRACTION_BITS = 52;
  private static final int LOWEST_POWER = 1074;

  public static final int SIZE = (LOWEST_POWER + Double.MAX_EXPONENT) / DIGIT_BITS + 1;

  private ExactSum() {}

  /** Adds to the sum whose counters start at {@code first}. */
  public static void add(long[] counters, int first, double term) {
    long bits = Double.doubleToRawLongBits(Math.abs(term));
    int exponent = (int) (bits >>> FRACTION_BITS);
    long mantissa =
        (bits & ((1L << FRACTION_BITS) - 1)) | (exponent == 0 ? 0 : 1L << FRACTION_BITS);
    int lowestBit = Math.max(0, exponent - 1);
    int at = first + lowestBit / DIGIT_BITS;
    int shift = lowestBit % DIGIT_BITS;
    long mask = (1L << DIGIT_BITS) - 1;
    counters[at] += (mantissa << shift) & mask;
    for (long rest = mantissa >>> (DIGIT_BITS - shift); rest != 0; rest >>>= DIGIT_BITS) {
      counters[++at] += rest & mask;
    }
  }

  public static double value(long[] counters, int first) {
    BigInteger sum = BigInteger.ZERO;
    for (int i = SIZE - 1; i >= 0; i--) {
      sum = sum.shiftLeft(DIGIT_BITS).add(BigInteger.valueOf(counters[first + i]));
    }
    return new BigDecimal(sum.multiply(BigInteger.valueOf(5).pow(LOWEST_POWER)), LOWEST_POWER)
        .doubleValue();
  }
}
