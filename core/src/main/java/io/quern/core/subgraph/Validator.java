package io.quern.core.subgraph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** Checks that matches can be stored as nested functions, and finds which calls which. */
final class Validator {
  /** A window of {@code match} at {@code offset} ops into a body. */
  record Call(int offset, int match) {}

  /** How alike the windows of a match must be. */
  enum Likeness {
    /** Their outside inputs pair off one to one, and the same outputs are needed afterwards. */
    ISOMORPHIC,
    /** Only their ops and inner wiring agree. */
    WITHIN
  }

  private record Window(int start, int end, int match, List<Call> calls) {}

  private Validator() {}

  /**
   * Returns the calls that each match's body makes directly, and last those of the top level. Takes
   * time linear in the total length of all windows.
   *
   * @throws IllegalArgumentException with the broken rule as the message's first words
   */
  static List<List<Call>> bodies(Schedule schedule, List<Match> matches, Likeness likeness) {
    List<Window> windows = new ArrayList<>();
    for (int index = 0; index < matches.size(); index++) {
      Match match = matches.get(index);
      checkAlone(schedule, match, likeness);
      for (int start : match.starts) {
        windows.add(new Window(start, start + match.length, index, new ArrayList<>()));
      }
    }
    Window top = new Window(0, schedule.size(), matches.size(), new ArrayList<>());
    nest(top, windows);

    List<List<Call>> bodies = new ArrayList<>();
    for (Window window : windows) {
      if (window.match == bodies.size()) {
        bodies.add(window.calls);
      }
      require(
          window.calls.equals(bodies.get(window.match)),
          "unclean nesting",
          matches.get(window.match));
    }
    bodies.add(top.calls);
    return bodies;
  }

  static boolean isomorphic(Schedule schedule, int one, int other, int length) {
    return Arrays.equals(schedule.kinds, one, one + length, schedule.kinds, other, other + length)
        && schedule.wiring.alike(one, other, length);
  }

  private static boolean alikeWithin(Schedule schedule, int one, int other, int length) {
    return Arrays.equals(schedule.kinds, one, one + length, schedule.kinds, other, other + length)
        && schedule.wiring.alikeWithin(one, other, length);
  }

  private static void checkAlone(Schedule schedule, Match match, Likeness likeness) {
    int[] starts = match.starts;
    require(match.length >= 1 && starts.length >= 2, "shape", match);
    for (int index = 1; index < starts.length; index++) {
      require(starts[index - 1] <= starts[index], "shape", match);
    }
    require(
        starts[0] >= 0 && starts[starts.length - 1] <= schedule.size() - match.length,
        "range",
        match);
    for (int index = 1; index < starts.length; index++) {
      require(starts[index] - starts[index - 1] >= match.length, "overlap", match);
      require(
          likeness == Likeness.ISOMORPHIC
              ? isomorphic(schedule, starts[0], starts[index], match.length)
              : alikeWithin(schedule, starts[0], starts[index], match.length),
          "not isomorphic",
          match);
    }
  }

  private static void nest(Window top, List<Window> windows) {
    List<Window> outerFirst = new ArrayList<>(windows);
    outerFirst.sort(Comparator.comparingInt(Window::start).thenComparingInt(window -> -window.end));
    Deque<Window> open = new ArrayDeque<>(List.of(top));
    for (Window window : outerFirst) {
      while (open.getFirst().end <= window.start) {
        open.pop();
      }
      Window outer = open.getFirst();
      if (window.end > outer.end || (window.start == outer.start && window.end == outer.end)) {
        throw new IllegalArgumentException(
            "%s: [%s, %s) and [%s, %s)"
                .formatted(
                    window.end > outer.end ? "crossing" : "duplicate",
                    outer.start,
                    outer.end,
                    window.start,
                    window.end));
      }
      outer.calls.add(new Call(window.start - outer.start, window.match));
      open.push(window);
    }
  }

  private static void require(boolean holds, String rule, Match match) {
    if (!holds) {
      throw new IllegalArgumentException(rule + ": " + match);
    }
  }
}
