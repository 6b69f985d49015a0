package io.quern.core.strata;

/** SplitMix64. The JDK's generators do not promise the same bounded draws in every release. */
final class SplitMix64 {
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  private long state;

  SplitMix64(long seed) {
    state = seed;
    state = next();
  }

  private long next() {
    state += GOLDEN_GAMMA;
    long mixed = (state ^ (state >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  int below(int bound) {
    return (int) (((next() >>> 32) * bound) >>> 32);
  }

  /** Uniform over (0, 1]. */
  double fraction() {
    return (double) ((next() >>> 11) + 1) * 0x1.0p-53;
  }

  /** Exponential with mean 1: how many temperatures uphill a Metropolis step may go. */
  double exponential() {
    return -StrictMath.log(fraction());
  }

  int[] permutation(int count) {
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      int other = below(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }
}
