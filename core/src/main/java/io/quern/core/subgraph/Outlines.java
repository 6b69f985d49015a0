package io.quern.core.subgraph;

import io.quern.core.subgraph.Outline.NearMiss;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Outlines of several graphs at once, such as the branches of a conditional. */
public final class Outlines {
  /** A smaller graph has too little to gain for the nine searches that rescheduling takes. */
  private static final int FEWEST_RESCHEDULED = 16;

  private Outlines() {}

  /**
   * Searches graphs that share no tensor and stand one after another in a schedule. A match may
   * have windows in several of them, but no window spans two, and no op leaves its graph.
   *
   * @param ends the position after each graph's last op
   */
  public static Outline searchTogether(Outliner outliner, Schedule graphs, int[] ends) {
    if (outliner.followsWiring()) {
      return outliner.search(graphs);
    }
    IntArrayList order = new IntArrayList();
    Schedule.Builder fenced = Schedule.builder();
    IntArrayList fences = new IntArrayList();
    for (int end : ends) {
      for (int position : order(outliner, graphs, order.size(), end)) {
        order.add(position);
        fenced.copy(graphs, position);
      }
      // An op of a kind of its own is in no window.
      fenced.add("\0" + fences.size(), 0, List.of(), List.of());
      fences.add(end + fences.size());
    }
    Outline found = outliner.searchInGivenOrder(fenced.build());
    int[] sorted = fences.toIntArray();
    List<Match> matches = new ArrayList<>();
    for (Match match : found.matches()) {
      IntStream starts =
          Arrays.stream(match.starts).map(at -> at - ~Arrays.binarySearch(sorted, at));
      matches.add(new Match(match.length, starts.toArray()));
    }
    int[] positions = order.toIntArray();
    return new Outline(graphs.reordered(positions), positions, matches, found.callCost);
  }

  /** One outline of several that share no tensor, with their positions counted on. */
  public static Outline join(List<Outline> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Schedule.Builder all = Schedule.builder();
    IntArrayList order = new IntArrayList();
    List<Match> matches = new ArrayList<>();
    List<NearMiss> misses = new ArrayList<>();
    for (Outline part : parts) {
      int shift = order.size();
      for (int position = 0; position < part.order.length; position++) {
        all.copy(part.schedule(), position);
        order.add(shift + part.order[position]);
      }
      for (NearMiss miss : part.nearMisses()) {
        misses.add(
            new NearMiss(
                matches.size() + miss.match(), shift + miss.position(), shift + miss.expected()));
      }
      for (Match match : part.matches()) {
        matches.add(
            new Match(match.length, Arrays.stream(match.starts).map(at -> shift + at).toArray()));
      }
    }
    Outline first = parts.get(0);
    return new Outline(
        all.build(), order.toIntArray(), matches, first.callCost, first.likeness, misses);
  }

  /** The same schedule with other matches, which must be valid under the same rules. */
  public static Outline withMatches(Outline outline, List<Match> matches) {
    return new Outline(
        outline.schedule(), outline.order, matches, outline.callCost, outline.likeness, List.of());
  }

  private static int[] order(Outliner outliner, Schedule graphs, int from, int to) {
    if (!outliner.reschedules() || to - from < FEWEST_RESCHEDULED) {
      return IntStream.range(from, to).toArray();
    }
    Schedule.Builder alone = Schedule.builder();
    IntStream.range(from, to).forEach(position -> alone.copy(graphs, position));
    return Arrays.stream(outliner.search(alone.build()).order).map(at -> from + at).toArray();
  }
}
