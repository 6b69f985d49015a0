package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/** The candidates that PopART's search has yet to judge, best rank first. */
final class CandidateQueue {
  /** Every candidate is remembered. This many ints are 400 MB, which a default executor holds. */
  private static final long MAX_REMEMBERED_INTS = 100_000_000;

  /** The objects and table entries around one candidate, in ints. */
  private static final int OVERHEAD_INTS = 40;

  /** Any odd number serves: a collision only lengthens a bucket. */
  private static final long BASE = 0x9E3779B97F4A7C15L;

  private record Ranked(double value, Match match) {}

  private static final Comparator<Ranked> RANK =
      Comparator.comparingDouble(Ranked::value)
          .thenComparingInt(ranked -> ranked.match.length)
          .thenComparingInt(ranked -> ranked.match.count())
          .thenComparing(ranked -> ranked.match.starts, Arrays::compare);

  private final Schedule schedule;
  private final Budget budget;
  private final PriorityQueue<Ranked> queue = new PriorityQueue<>(RANK.reversed());
  private final Set<Match> everQueued = new HashSet<>();
  private long rememberedInts;

  // All windows of a candidate spell the same kinds, so only equal spellings can dominate.
  private final Long2ObjectOpenHashMap<List<Match>> bySpelling = new Long2ObjectOpenHashMap<>();
  private final long[] prefixHashes;
  private final long[] powers;

  CandidateQueue(Schedule schedule, Budget budget) {
    this.schedule = schedule;
    this.budget = budget;
    prefixHashes = new long[schedule.size() + 1];
    powers = new long[schedule.size() + 1];
    powers[0] = 1;
    for (int position = 0; position < schedule.size(); position++) {
      prefixHashes[position + 1] = prefixHashes[position] * BASE + schedule.kinds[position] + 1;
      powers[position + 1] = powers[position] * BASE;
    }
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  boolean wasQueued(Match match) {
    return everQueued.contains(match);
  }

  /** Whether a queued candidate has this length and all of these starts. */
  boolean dominates(Match match) {
    for (Match queued : bySpelling.getOrDefault(spelling(match), List.of())) {
      if (queued.length == match.length && holdsAll(queued.starts, match.starts)) {
        return true;
      }
    }
    return false;
  }

  void add(Match match) {
    budget.spend(OVERHEAD_INTS + match.length);
    rememberedInts += OVERHEAD_INTS + match.count();
    if (rememberedInts > MAX_REMEMBERED_INTS) {
      throw new SearchLimitException("The search needs more than 400 MB for its candidates.");
    }
    everQueued.add(match);
    bySpelling.computeIfAbsent(spelling(match), unused -> new ArrayList<>()).add(match);
    queue.add(new Ranked(schedule.windowValue(match.starts[0], match.length), match));
  }

  Match removeBest() {
    Match best = queue.remove().match;
    List<Match> bucket = bySpelling.get(spelling(best));
    budget.spend(bucket.size());
    bucket.remove(best);
    if (bucket.isEmpty()) {
      bySpelling.remove(spelling(best));
    }
    return best;
  }

  private long spelling(Match match) {
    int start = match.starts[0];
    return prefixHashes[start + match.length] - prefixHashes[start] * powers[match.length];
  }

  private boolean holdsAll(int[] starts, int[] wanted) {
    int found = 0;
    int from = 0;
    while (found < wanted.length && starts.length - from >= wanted.length - found) {
      if (starts[from] != wanted[found]) {
        from = Arrays.binarySearch(starts, from, starts.length, wanted[found]);
        if (from < 0) {
          break;
        }
      }
      from++;
      found++;
    }
    budget.spend(found + 1);
    return found == wanted.length;
  }
}
