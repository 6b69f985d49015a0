package io.quern.jobs.outline;

import static java.util.Comparator.comparing;

import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * As much of one graph's outline as the report shows, of bounded size.
 *
 * @param blocks those that save most, in that order
 * @param windows outer ones first
 * @param complete whether every window is among them
 */
record Sketch(List<Block> blocks, List<Window> windows, boolean complete) implements Serializable {
  /** About one for each pixel of the chart's width, and 150 KB of the page. */
  private static final int MOST_WINDOWS = 1200;

  private static final int MOST_BLOCKS = 40;
  private static final int MOST_TYPES = 12;

  /** A row of the report's table. */
  record Block(String name, int length, int count, double saving, String opTypes)
      implements Serializable {}

  /** A bar of the chart, {@code depth} windows deep. A run only repeats another block. */
  record Window(String name, int start, int end, int depth, boolean run) implements Serializable {}

  static Sketch of(Outline outline, BlockNames names) {
    List<Block> blocks =
        IntStream.range(0, outline.matches().size())
            .boxed()
            .sorted(comparing(match -> -outline.saving(match)))
            .limit(MOST_BLOCKS)
            .map(match -> block(outline, names, match))
            .toList();
    List<Window> windows = longestWindows(outline, names);
    return new Sketch(
        blocks,
        withDepths(windows),
        windows.size() == outline.matches().stream().mapToLong(Match::count).sum());
  }

  private static Block block(Outline outline, BlockNames names, int index) {
    Map<String, Integer> types = names.opTypes(index);
    String listed =
        types.entrySet().stream()
            .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
            .limit(MOST_TYPES)
            .map(
                type ->
                    type.getValue() == 1 ? type.getKey() : type.getKey() + " ×" + type.getValue())
            .collect(Collectors.joining(", "));
    String more = types.size() > MOST_TYPES ? " and " + (types.size() - MOST_TYPES) + " more" : "";
    Match match = outline.matches().get(index);
    return new Block(
        names.name(index), match.length(), match.count(), outline.saving(index), listed + more);
  }

  /** Whole matches, so that no window is drawn without those around it. */
  private static List<Window> longestWindows(Outline outline, BlockNames names) {
    List<Window> windows = new ArrayList<>();
    List<Integer> innerFirst = BlockNames.innerFirst(outline);
    for (int place = innerFirst.size() - 1; place >= 0; place--) {
      int index = innerFirst.get(place);
      Match match = outline.matches().get(index);
      if (windows.size() + match.count() > MOST_WINDOWS) {
        break;
      }
      for (int start : match.starts()) {
        windows.add(
            new Window(names.name(index), start, start + match.length(), 0, names.isRun(index)));
      }
    }
    return windows;
  }

  private static List<Window> withDepths(List<Window> windows) {
    List<Window> placed = new ArrayList<>();
    Deque<Integer> openEnds = new ArrayDeque<>();
    for (Window window :
        windows.stream()
            .sorted(comparing(Window::start).thenComparing(each -> -each.end))
            .toList()) {
      while (!openEnds.isEmpty() && openEnds.getFirst() <= window.start) {
        openEnds.pop();
      }
      placed.add(new Window(window.name, window.start, window.end, openEnds.size(), window.run));
      openEnds.push(window.end);
    }
    return placed;
  }
}
