package io.quern.core.subgraph;

import io.quern.core.Cancellation;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The search of Graphcore PopART's outliner (ALGO1), with the same matches in the same order.
 *
 * <p>It starts from the maximal repeats of the ops' kinds. It takes the most valuable candidate and
 * either accepts it, drops it, or offers smaller ones that avoid what was wrong with it. The order
 * of offers matters, since a queued candidate keeps out those that it dominates.
 *
 * <p>The number of candidates grows with the square of a periodic run's length.
 */
final class PopartSearch {
  /** Looking a candidate up in the hash tables, beside reading its starts. */
  private static final int OFFER_STEPS = 20;

  private final Schedule schedule;
  private final NetValues netValues;
  private final Budget budget;
  private final CandidateQueue queue;
  private final AcceptedMatches accepted;

  private PopartSearch(Schedule schedule, NetValues netValues, Budget budget) {
    this.schedule = schedule;
    this.netValues = netValues;
    this.budget = budget;
    queue = new CandidateQueue(schedule, budget);
    accepted = new AcceptedMatches(schedule.size(), budget);
  }

  /** The accepted matches in order, before any threshold. */
  static List<Match> run(Schedule schedule, NetValues netValues, Budget budget) {
    PopartSearch search = new PopartSearch(schedule, netValues, budget);
    MaximalRepeats.forEach(schedule.kinds, budget, search.queue::add);
    while (!search.queue.isEmpty()) {
      Cancellation.check();
      search.judge(search.queue.removeBest());
    }
    return search.accepted.inOrder();
  }

  private void judge(Match candidate) {
    budget.spend(candidate.count());
    if (isPenalised(candidate)) {
      offerShorter(candidate);
    } else if (!accepted.makeRedundant(candidate)
        && !splitAtCuts(candidate)
        && !splitOverlaps(candidate)
        && !splitByWiring(candidate)
        && accepted.nestCleanly(candidate)) {
      accepted.add(candidate);
    }
  }

  private boolean isPenalised(Match candidate) {
    if (!schedule.hasSequences()) {
      return false;
    }
    budget.spend((long) candidate.count() * candidate.length);
    return netValues.of(candidate) < 0;
  }

  /** If it crosses accepted windows, offers the windows that do not, and the ends of all. */
  private boolean splitAtCuts(Match candidate) {
    int length = candidate.length;
    IntArrayList unsplit = new IntArrayList();
    int firstCut = length;
    int lastCut = 0;
    for (int start : candidate.starts) {
      int cut = accepted.cutAfter(start) - start;
      if (cut >= length) {
        unsplit.add(start);
      } else {
        firstCut = Math.min(firstCut, cut);
        lastCut = Math.max(lastCut, accepted.cutBefore(start + length) - start);
      }
    }
    if (unsplit.size() == candidate.count()) {
      return false;
    }
    offer(length, unsplit.toIntArray());
    offer(lastCut, candidate.starts);
    offer(length - firstCut, shifted(candidate.starts, firstCut));
    return true;
  }

  /** If its windows overlap, offers sets of them that are far enough apart, at each distance. */
  private boolean splitOverlaps(Match candidate) {
    int[] starts = candidate.starts;
    int widest = widestOverlapDistance(candidate);
    if (widest == 0) {
      return false;
    }
    BitSet distances =
        queue.dominates(new Match(widest, starts)) ? new BitSet() : overlapDistances(candidate);
    if (starts[starts.length - 1] - starts[0] >= candidate.length) {
      distances.set(candidate.length);
    }
    int fewest = 2 * accepted.mostWindowsAround(starts);
    for (int distance : distances.stream().toArray()) {
      budget.spend(OFFER_STEPS * (long) starts.length); // Up to three groups are made a start.
      for (IntArrayList group : DisjointWindows.deal(starts, distance)) {
        if (group.size() >= fewest) {
          offer(distance, group.toIntArray());
        }
      }
    }
    return true;
  }

  /** The greatest distance below the length between any two starts, or 0. */
  private static int widestOverlapDistance(Match candidate) {
    int[] starts = candidate.starts;
    int widest = 0;
    int near = 0;
    for (int start : starts) {
      while (start - starts[near] >= candidate.length) {
        near++;
      }
      widest = Math.max(widest, start - starts[near]);
    }
    return widest;
  }

  private BitSet overlapDistances(Match candidate) {
    int[] starts = candidate.starts;
    BitSet distances = new BitSet();
    for (int from = 0; from < starts.length; from++) {
      int to = from + 1;
      for (; to < starts.length && starts[to] - starts[from] < candidate.length; to++) {
        distances.set(starts[to] - starts[from]);
      }
      budget.spend(to - from);
    }
    return distances;
  }

  /** If its windows are not all wired alike, offers those that are, and its near neighbours. */
  private boolean splitByWiring(Match candidate) {
    List<IntArrayList> classes = wiringClasses(candidate);
    if (classes.size() == 1) {
      return false;
    }
    offerShorter(candidate);
    for (IntArrayList alike : classes) {
      offer(candidate.length, alike.toIntArray());
    }
    if (isFollowedByOneKind(candidate)) {
      offer(candidate.length, shifted(candidate.starts, 1));
    }
    return true;
  }

  private List<IntArrayList> wiringClasses(Match candidate) {
    Wiring wiring = schedule.wiring;
    List<IntArrayList> classes = new ArrayList<>();
    for (int start : candidate.starts) {
      int index = 0;
      while (index < classes.size()
          && !wiring.alike(classes.get(index).getInt(0), start, candidate.length)) {
        index++;
      }
      int touches = wiring.first(start + candidate.length) - wiring.first(start);
      budget.spend(candidate.length + (long) touches * Math.min(index + 1, classes.size()));
      if (index == classes.size()) {
        classes.add(new IntArrayList());
      }
      classes.get(index).add(start);
    }
    return classes;
  }

  private boolean isFollowedByOneKind(Match candidate) {
    int[] next = shifted(candidate.starts, candidate.length);
    return next[next.length - 1] < schedule.size()
        && Arrays.stream(next).allMatch(op -> schedule.kinds[op] == schedule.kinds[next[0]]);
  }

  private void offerShorter(Match candidate) {
    offer(candidate.length - 1, candidate.starts);
    offer(candidate.length - 1, shifted(candidate.starts, 1));
  }

  private void offer(int length, int[] starts) {
    budget.spend(OFFER_STEPS + starts.length);
    if (length >= 1 && starts.length >= 2) {
      Match match = new Match(length, starts);
      if (!queue.wasQueued(match) && !queue.dominates(match) && !accepted.subsume(match)) {
        queue.add(match);
      }
    }
  }

  private static int[] shifted(int[] starts, int shift) {
    int[] moved = new int[starts.length];
    Arrays.setAll(moved, index -> starts[index] + shift);
    return moved;
  }
}
