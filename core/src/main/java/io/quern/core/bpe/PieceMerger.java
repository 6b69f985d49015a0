package io.quern.core.bpe;

import static io.quern.core.bpe.BpeModel.NONE;
import static io.quern.core.bpe.BpeModel.NO_MERGE;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;

/**
 * Encodes one piece: it applies the merge of lowest rank, leftmost first, until none applies. Takes
 * O(n log n) time for n bytes. Not thread-safe.
 */
final class PieceMerger {
  // Up to here, looking through all pairs after each merge is quicker than a heap.
  private static final int LONGEST_SCANNED = 96;

  private final BpeModel model;
  private final long[] merges = new long[LONGEST_SCANNED];
  private int[] ids = new int[LONGEST_SCANNED];
  private int unknownBytes;

  PieceMerger(BpeModel model) {
    this.model = model;
  }

  /** Encodes the start of an array, and returns the number of {@link #ids}. */
  int encode(byte[] piece, int length) {
    unknownBytes = 0;
    ids = IntArrays.grow(ids, length, 0);
    ids[0] = model.wholeId(piece, length);
    if (ids[0] != NONE) {
      return 1;
    }
    int count = 0;
    for (int i = 0; i < length; i++) {
      int id = model.idOfByte(piece[i]);
      if (id == NONE) {
        unknownBytes++;
        boolean fused = model.fusesUnknown() && i > 0 && model.idOfByte(piece[i - 1]) == NONE;
        id = fused ? NONE : model.unknownId();
      }
      if (id != NONE) {
        ids[count++] = id;
      }
    }
    return count <= LONGEST_SCANNED ? mergeByScans(count) : mergeByHeap(count);
  }

  int[] ids() {
    return ids;
  }

  /** The bytes of the last piece that have no token. */
  int unknownBytes() {
    return unknownBytes;
  }

  private int mergeByScans(int count) {
    for (int i = 0; i < count - 1; i++) {
      merges[i] = model.merge(ids[i], ids[i + 1]);
    }
    while (true) {
      // The place in the low bits makes the leftmost win, and the search a loop with no branch.
      long best = NO_MERGE;
      for (int i = 0; i < count - 1; i++) {
        best = Math.min(best, (merges[i] & -1L << 32) | i);
      }
      if (best >>> 32 == NO_MERGE >>> 32) {
        return count;
      }
      int at = (int) best;
      ids[at] = (int) merges[at];
      count--;
      for (int i = at + 1; i < count; i++) {
        ids[i] = ids[i + 1];
        merges[i] = merges[i + 1];
      }
      if (at > 0) {
        merges[at - 1] = model.merge(ids[at - 1], ids[at]);
      }
      if (at < count - 1) {
        merges[at] = model.merge(ids[at], ids[at + 1]);
      }
    }
  }

  /** A linked list of tokens, and a heap of {@code rank << 32 | place} with stale entries. */
  private int mergeByHeap(int count) {
    int[] next = new int[count];
    int[] previous = new int[count];
    LongHeapPriorityQueue heap = new LongHeapPriorityQueue(count);
    for (int at = 0; at < count; at++) {
      next[at] = at + 1;
      previous[at] = at - 1;
      offer(heap, at, at + 1, count);
    }
    while (!heap.isEmpty()) {
      long top = heap.dequeueLong();
      int at = (int) top;
      int second = next[at];
      long merge =
          ids[at] == NONE || second == count ? NO_MERGE : model.merge(ids[at], ids[second]);
      if (merge >>> 32 == top >>> 32) {
        ids[at] = (int) merge;
        ids[second] = NONE;
        next[at] = next[second];
        if (next[at] < count) {
          previous[next[at]] = at;
        }
        offer(heap, previous[at], at, count);
        offer(heap, at, next[at], count);
      }
    }
    int kept = 0;
    for (int at = 0; at < count; at = next[at]) {
      ids[kept++] = ids[at];
    }
    return kept;
  }

  private void offer(LongHeapPriorityQueue heap, int left, int right, int count) {
    long merge = left < 0 || right == count ? NO_MERGE : model.merge(ids[left], ids[right]);
    if (merge != NO_MERGE) {
      heap.enqueue((merge & -1L << 32) | left);
    }
  }
}
