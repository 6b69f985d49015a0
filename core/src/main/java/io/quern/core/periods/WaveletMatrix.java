package io.quern.core.periods;

/**
 * Counts the values below a limit in a prefix of an array (Claude, Navarro and Ordóñez, "The
 * wavelet matrix", 2015). For n values of b bits it takes O(n b) time to build, 1.5 n b bits, and
 * O(b) time a count.
 *
 * <p>Each level holds one bit of every value, the highest first. Between levels, the values whose
 * bit was 0 move to the front, in order.
 */
final class WaveletMatrix {
  private final long[][] bits;

  /** By level, the ones before each word. */
  private final int[][] onesBefore;

  private final int size;

  /** The values are from 0 to {@code largest}, and their array is used up. */
  WaveletMatrix(int[] values, int largest) {
    size = values.length;
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(largest);
    int words = size / Long.SIZE + 1;
    bits = new long[levels][words];
    onesBefore = new int[levels][words];
    int[] withOne = new int[size];
    for (int level = levels - 1; level >= 0; level--) {
      long[] row = bits[level];
      int ones = 0;
      for (int i = 0; i < size; i++) {
        // Both are written and one is kept, since a branch on the bit cannot be predicted.
        int value = values[i];
        int bit = value >>> level & 1;
        row[i >>> 6] |= (long) bit << i;
        values[i - ones] = value;
        withOne[ones] = value;
        ones += bit;
      }
      System.arraycopy(withOne, 0, values, size - ones, ones);
      for (int word = 1; word < words; word++) {
        onesBefore[level][word] = onesBefore[level][word - 1] + Long.bitCount(row[word - 1]);
      }
    }
  }

  /** How many of the first {@code end} values are below a limit of at most the largest. */
  int countBelow(int limit, int end) {
    int count = 0;
    int start = 0;
    for (int level = bits.length - 1; level >= 0; level--) {
      int startOnes = ones(level, start);
      int endOnes = ones(level, end);
      if ((limit >>> level & 1) == 0) {
        start -= startOnes;
        end -= endOnes;
      } else {
        count += (end - endOnes) - (start - startOnes);
        int zeros = size - ones(level, size);
        start = zeros + startOnes;
        end = zeros + endOnes;
      }
    }
    return count;
  }

  private int ones(int level, int end) {
    return onesBefore[level][end >>> 6] + Long.bitCount(bits[level][end >>> 6] & ((1L << end) - 1));
  }
}
