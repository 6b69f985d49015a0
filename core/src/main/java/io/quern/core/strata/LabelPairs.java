package io.quern.core.strata;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Chooses a bounded set of the label pairs that share an example, and counts them by group.
 *
 * <p>The rarest pairs are kept: chance spreads them worst, and they are the cheapest to follow.
 */
final class LabelPairs {
  /** Pairs are formed among this many of the commonest labels, so their table takes 8 MB. */
  private static final int MAX_LABELS = 2048;

  /** Counting takes about a second at this many occurrences. Past it, no pair is kept. */
  private static final long MAX_OCCURRENCES = 1L << 27;

  /** More occurrences of kept pairs than a search of default effort could improve on. */
  private static final int MAX_KEPT_OCCURRENCES = 1 << 20;

  /** Pairs times folds, at 8 bytes each. */
  private static final int MAX_CELLS = 1 << 21;

  private final Groups groups;
  private final int[] ranks;
  private final int rankCount;

  private interface Visitor {
    void visit(int group, int pair, int count);
  }

  private LabelPairs(Groups groups) {
    this.groups = groups;
    long[] totals = groups.labels.totals();
    int[] order = IntStream.range(0, totals.length).toArray();
    IntArrays.mergeSort(order, (a, b) -> Long.compare(totals[b], totals[a]));
    rankCount = Math.min(order.length, MAX_LABELS);
    Arrays.sort(order, 0, rankCount);
    ranks = new int[totals.length];
    Arrays.fill(ranks, -1);
    for (int rank = 0; rank < rankCount; rank++) {
      ranks[order[rank]] = rank;
    }
  }

  static Counts of(Groups groups, double[] shares) {
    // A pair that occurs once is as well off in one fold as in another of the same size.
    int leastTotal = Arrays.stream(shares).allMatch(share -> share == shares[0]) ? 2 : 1;
    return new LabelPairs(groups).count(leastTotal, MAX_CELLS / shares.length);
  }

  private Counts count(int leastTotal, int maxPairs) {
    int[] totals = new int[rankCount * (rankCount - 1) / 2];
    if (occurrences() <= MAX_OCCURRENCES) {
      forEachPair(
          (group, pair, count) ->
              totals[pair] = (int) Math.min((long) totals[pair] + count, Integer.MAX_VALUE));
    }
    int[] ids = new int[totals.length];
    Arrays.fill(ids, -1);
    int kept = chooseRarest(totals, leastTotal, maxPairs, ids);
    Counts.Builder pairs = new Counts.Builder(kept);
    if (kept > 0) {
      forEachPair(
          (group, pair, count) -> {
            if (ids[pair] >= 0) {
              pairs.endGroupsBefore(group);
              pairs.add(ids[pair], count);
            }
          });
    }
    pairs.endGroupsBefore(groups.count());
    return pairs.build();
  }

  /** Numbers the kept pairs in {@code ids}. */
  private static int chooseRarest(int[] totals, int leastTotal, int maxPairs, int[] ids) {
    long[] byTotal =
        IntStream.range(0, totals.length)
            .filter(pair -> totals[pair] >= leastTotal)
            .mapToLong(pair -> (long) totals[pair] << 32 | pair)
            .sorted()
            .toArray();
    int kept = 0;
    long occurrences = 0;
    for (long key : byTotal) {
      occurrences += key >>> 32;
      if (kept == maxPairs || occurrences > MAX_KEPT_OCCURRENCES) {
        break;
      }
      ids[(int) key] = kept++;
    }
    return kept;
  }

  private long occurrences() {
    int[] sets = groups.labelSets.elements();
    long occurrences = 0;
    for (int at = 0; at < groups.labelSets.size(); at += 3 + sets[at + 2]) {
      occurrences += sets[at + 2] * (sets[at + 2] - 1L) / 2;
    }
    return occurrences;
  }

  private void forEachPair(Visitor visitor) {
    int[] sets = groups.labelSets.elements();
    for (int at = 0; at < groups.labelSets.size(); at += 3 + sets[at + 2]) {
      int first = at + 3;
      for (int i = first + 1; i < first + sets[at + 2]; i++) {
        int high = ranks[sets[i]];
        for (int j = first; j < i && high >= 0; j++) {
          int low = ranks[sets[j]];
          if (low >= 0) {
            visitor.visit(sets[at], high * (high - 1) / 2 + low, sets[at + 1]);
          }
        }
      }
    }
  }
}
