package io.quern.core.flock;

import java.io.Serializable;
import java.util.Arrays;

/** The hot cells that found no room in a flock, ordered by row and then feature. */
final class Overflow implements Serializable {
  private static final long serialVersionUID = 1;

  // A key is (row << 32 | feature).
  private long[] keys = new long[0];
  private int[] bins = new int[0];
  private int size;

  void add(int row, int feature, int bin) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size + 1);
      bins = Arrays.copyOf(bins, keys.length);
    }
    keys[size] = key(row, feature);
    bins[size++] = bin;
  }

  int size() {
    return size;
  }

  int binOr(int row, int feature, int otherwise) {
    int at = Arrays.binarySearch(keys, 0, size, key(row, feature));
    return at < 0 ? otherwise : bins[at];
  }

  void forEach(CellVisitor visitor) {
    for (int at = 0; at < size; at++) {
      visitor.visit((int) (keys[at] >>> 32), (int) keys[at], bins[at]);
    }
  }

  private static long key(int row, int feature) {
    return (long) row << 32 | feature;
  }
}
