package io.quern.core.subgraph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The matches that PopART's search has accepted, indexed by position.
 *
 * <p>A match is only ever accepted inside or beside earlier ones. So the windows over a position
 * form a chain from the innermost outwards, and no question here needs to look at any other.
 */
final class AcceptedMatches {
  private record Window(Match match, int index, int start, @Nullable Window outer) {}

  private final Budget budget;
  private final List<Match> inOrder = new ArrayList<>();
  private final @Nullable Window[] innermost;
  private final BitSet cuts = new BitSet();

  AcceptedMatches(int size, Budget budget) {
    this.budget = budget;
    innermost = new Window[size];
    // No window has these inside it, and with them every scan for a cut finds one.
    cuts.set(0);
    cuts.set(size);
  }

  List<Match> inOrder() {
    return inOrder;
  }

  void add(Match match) {
    for (int start : match.starts) {
      Window window = new Window(match, inOrder.size(), start, innermost[start]);
      Arrays.fill(innermost, start, start + match.length, window);
      if (match.length >= 2) {
        cuts.set(start);
        cuts.set(start + match.length);
      }
    }
    inOrder.add(match);
  }

  /** The nearest edge of an accepted window after this position. */
  int cutAfter(int position) {
    int cut = cuts.nextSetBit(position + 1);
    budget.spend(1 + (cut - position) / Long.SIZE);
    return cut;
  }

  int cutBefore(int position) {
    return cuts.previousSetBit(position - 1);
  }

  /** Whether one accepted match has as many windows, each around the candidate's in turn. */
  boolean subsume(Match candidate) {
    for (Window window = innermost[candidate.starts[0]]; window != null; window = outer(window)) {
      if (window.match.count() == candidate.count() && holdsInTurn(window.match, candidate)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the candidate repeats an accepted window, or adds too few to a match around it. */
  boolean makeRedundant(Match candidate) {
    for (Window window = innermost[candidate.starts[0]]; window != null; window = outer(window)) {
      if (candidate.count() < 2 * window.match.count()
          && contains(window.match, candidate.length, candidate.starts)) {
        return true;
      }
    }
    for (int start : candidate.starts) {
      Window window = innermost[start];
      while (window != null && window.match.length < candidate.length) {
        window = outer(window);
      }
      if (window != null && window.match.length == candidate.length && window.start == start) {
        return true;
      }
    }
    return false;
  }

  /** The most windows of any match that covers all these positions, or 1 if none does. */
  int mostWindowsAround(int[] positions) {
    int most = 1;
    for (Window window = innermost[positions[0]]; window != null; window = outer(window)) {
      if (window.match.count() > most && contains(window.match, 1, positions)) {
        most = window.match.count();
      }
    }
    return most;
  }

  /** For a candidate that no cut splits: whether it lies alike in all windows of each match. */
  boolean nestCleanly(Match candidate) {
    BitSet checked = new BitSet();
    for (int start : candidate.starts) {
      for (int position = start; position < start + candidate.length; position++) {
        Window window = innermost[position];
        if (window != null && window.match.length < candidate.length) {
          return false;
        }
      }
      for (Window window = innermost[start]; window != null; window = outer(window)) {
        if (!checked.get(window.index) && !holdsAlike(window.match, candidate.starts)) {
          return false;
        }
        checked.set(window.index);
      }
    }
    return true;
  }

  private @Nullable Window outer(Window window) {
    budget.spend(1);
    return window.outer;
  }

  private boolean holdsInTurn(Match outer, Match inner) {
    budget.spend(inner.count());
    for (int index = 0; index < inner.count(); index++) {
      int offset = inner.starts[index] - outer.starts[index];
      if (offset < 0 || offset + inner.length > outer.length) {
        return false;
      }
    }
    return true;
  }

  private boolean contains(Match outer, int length, int[] starts) {
    for (int start : starts) {
      budget.spend(2);
      int index = countBelow(outer.starts, start + 1) - 1;
      if (index < 0 || start + length > outer.starts[index] + outer.length) {
        return false;
      }
    }
    return true;
  }

  private boolean holdsAlike(Match outer, int[] starts) {
    int model = countBelow(starts, outer.starts[0]);
    int held = countBelow(starts, outer.starts[0] + outer.length) - model;
    for (int window : outer.starts) {
      budget.spend(4 + held);
      int from = countBelow(starts, window);
      if (countBelow(starts, window + outer.length) - from != held) {
        return false;
      }
      for (int index = 0; index < held; index++) {
        if (starts[from + index] - window != starts[model + index] - outer.starts[0]) {
          return false;
        }
      }
    }
    return true;
  }

  private static int countBelow(int[] ascending, int bound) {
    int found = Arrays.binarySearch(ascending, bound);
    return found >= 0 ? found : ~found;
  }
}
