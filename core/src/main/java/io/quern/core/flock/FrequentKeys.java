package io.quern.core.flock;

import it.unimi.dsi.fastutil.HashCommon;
import java.io.Serializable;
import java.util.function.LongConsumer;

/**
 * The summary of Misra and Gries (1982): a key's count is at least {@link #leastCount}, and at most
 * {@link #error} more. The error is at most a 512th of all counts, also after merging.
 *
 * <p>Takes O(1) time a count on average, and 32 kB once it is used.
 */
final class FrequentKeys implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int MOST_KEYS = 512;

  /** So empty that a probe seldom meets another key. */
  private static final int PLACES = 4 * MOST_KEYS;

  // Open addressing. Place p has its key at 2p and its count at 2p + 1, which is 0 if it is free.
  private long[] table = {};
  private int size;
  private long error;

  void add(long key, long count) {
    if (table.length == 0) {
      table = new long[2 * PLACES];
    }
    int at = find(key);
    size += table[at + 1] == 0 ? 1 : 0;
    table[at] = key;
    table[at + 1] += count;
    if (size == MOST_KEYS) {
      shrink();
    }
  }

  void merge(FrequentKeys other) {
    error += other.error;
    other.forEachKey(key -> add(key, other.leastCount(key)));
  }

  long leastCount(long key) {
    return table.length == 0 ? 0 : table[find(key) + 1];
  }

  long error() {
    return error;
  }

  void forEachKey(LongConsumer action) {
    for (int at = 0; at < table.length; at += 2) {
      if (table[at + 1] > 0) {
        action.accept(table[at]);
      }
    }
  }

  private int find(long key) {
    int at = (int) HashCommon.mix(key) & (2 * PLACES - 2);
    while (table[at + 1] != 0 && table[at] != key) {
      at = (at + 2) & (2 * PLACES - 2);
    }
    return at;
  }

  /** Takes the least count off every key, which frees at least one place. */
  private void shrink() {
    long[] kept = new long[2 * MOST_KEYS + 2];
    for (int at = 0, next = 0; at < table.length; at += 2) {
      kept[next] = table[at];
      kept[next + 1] = table[at + 1];
      // Steps on if the count is above 0, without a branch.
      next += 2 * (int) (-table[at + 1] >>> 63);
      table[at + 1] = 0;
    }
    long least = Long.MAX_VALUE;
    for (int i = 0; i < MOST_KEYS; i++) {
      least = Math.min(least, kept[2 * i + 1]);
    }
    error += least;
    size = 0;
    for (int i = 0; i < MOST_KEYS; i++) {
      if (kept[2 * i + 1] > least) {
        add(kept[2 * i], kept[2 * i + 1] - least);
      }
    }
  }
}
