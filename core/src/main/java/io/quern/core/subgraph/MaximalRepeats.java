package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The substrings that occur twice or more and lose an occurrence when extended on either side. They
 * are the intervals of a suffix array that share a prefix and do not share the symbol before it.
 */
final class MaximalRepeats {
  private MaximalRepeats() {}

  /** Takes O(n log n) time plus the occurrences listed. Symbols must lie in {@code [0, n)}. */
  static void forEach(int[] text, Budget budget, Consumer<Match> action) {
    int size = text.length;
    int[] suffixes = suffixArray(text, budget);
    int[] shared = sharedPrefixes(text, suffixes);
    IntArrayList openLengths = IntArrayList.of(0);
    IntArrayList openRanks = IntArrayList.of(0);
    // The latest rank whose suffix follows another symbol than the suffix ranked before it.
    int latestChange = 0;
    for (int rank = 1; rank <= size; rank++) {
      int length = rank < size ? shared[rank] : 0;
      int from = rank - 1;
      while (openLengths.topInt() > length) {
        int closed = openLengths.popInt();
        from = openRanks.popInt();
        if (latestChange > from) {
          budget.spend(rank - from);
          int[] starts = Arrays.copyOfRange(suffixes, from, rank);
          Arrays.sort(starts);
          action.accept(new Match(closed, starts));
        }
      }
      if (openLengths.topInt() < length) {
        openLengths.push(length);
        openRanks.push(from);
      }
      if (rank < size && before(text, suffixes[rank]) != before(text, suffixes[rank - 1])) {
        latestChange = rank;
      }
    }
  }

  private static int before(int[] text, int position) {
    return position == 0 ? -1 : text[position - 1];
  }

  /** By prefix doubling. Rank 0 stands for the end of the text. */
  private static int[] suffixArray(int[] text, Budget budget) {
    int size = text.length;
    int[] ranks = Arrays.stream(text).map(symbol -> symbol + 1).toArray();
    int[] suffixes = new int[size];
    Arrays.setAll(suffixes, position -> position);
    for (int width = 1, distinct = 0; distinct < size; width *= 2) {
      budget.spend(8L * size); // Two counting sorts and the ranking, all scattered.
      suffixes = sortByRank(sortByRank(suffixes, ranks, width), ranks, 0);
      int[] finer = new int[size];
      distinct = 0;
      for (int index = 0; index < size; index++) {
        int suffix = suffixes[index];
        if (index == 0
            || ranks[suffix] != ranks[suffixes[index - 1]]
            || rankAt(ranks, suffix + width) != rankAt(ranks, suffixes[index - 1] + width)) {
          distinct++;
        }
        finer[suffix] = distinct;
      }
      ranks = finer;
    }
    return suffixes;
  }

  private static int[] sortByRank(int[] suffixes, int[] ranks, int offset) {
    int[] places = new int[suffixes.length + 2];
    for (int suffix : suffixes) {
      places[rankAt(ranks, suffix + offset) + 1]++;
    }
    for (int rank = 1; rank < places.length; rank++) {
      places[rank] += places[rank - 1];
    }
    int[] sorted = new int[suffixes.length];
    for (int suffix : suffixes) {
      sorted[places[rankAt(ranks, suffix + offset)]++] = suffix;
    }
    return sorted;
  }

  private static int rankAt(int[] ranks, int position) {
    return position < ranks.length ? ranks[position] : 0;
  }

  /** For each rank, the length of the prefix shared with the rank before, by Kasai's method. */
  private static int[] sharedPrefixes(int[] text, int[] suffixes) {
    int size = text.length;
    int[] ranks = new int[size];
    for (int rank = 0; rank < size; rank++) {
      ranks[suffixes[rank]] = rank;
    }
    int[] shared = new int[size];
    int length = 0;
    for (int position = 0; position < size; position++) {
      int other = ranks[position] == 0 ? size : suffixes[ranks[position] - 1];
      while (Math.max(position, other) + length < size
          && text[position + length] == text[other + length]) {
        length++;
      }
      shared[ranks[position]] = length;
      length = Math.max(0, length - 1);
    }
    return shared;
  }
}
