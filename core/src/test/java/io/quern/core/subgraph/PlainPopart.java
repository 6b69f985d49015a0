package io.quern.core.subgraph;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** PopART's search without sequences or threshold, with no index: every question is a scan. */
final class PlainPopart {
  private final List<Op> ops;
  private final List<Match> queue = new ArrayList<>();
  private final Set<Match> seen = new HashSet<>();
  private final List<Match> accepted = new ArrayList<>();

  private PlainPopart(List<Op> ops) {
    this.ops = ops;
  }

  static List<Match> accepted(List<Op> ops) {
    PlainPopart search = new PlainPopart(ops);
    search.seed();
    Comparator<Match> rank =
        comparing(search::value)
            .thenComparing(Match::length)
            .thenComparing(Match::count)
            .thenComparing(Match::starts, Arrays::compare);
    while (!search.queue.isEmpty()) {
      Match best = Collections.max(search.queue, rank);
      search.queue.remove(best);
      search.judge(best.length, best.starts);
    }
    return search.accepted;
  }

  private void seed() {
    for (int size = 1; size < ops.size(); size++) {
      int length = size;
      for (List<Integer> starts :
          IntStream.rangeClosed(0, ops.size() - length)
              .boxed()
              .collect(groupingBy(start -> kinds(IntStream.range(start, start + length))))
              .values()) {
        if (!oneKindAt(array(starts), -1) && !oneKindAt(array(starts), length)) {
          offer(length, array(starts));
        }
      }
    }
  }

  private void judge(int length, int[] starts) {
    if (accepted.stream().anyMatch(outer -> redundant(outer, length, starts))) {
      return;
    }
    int[] cuts = IntStream.of(starts).flatMap(start -> cutsIn(start, length)).sorted().toArray();
    var classes =
        IntStream.of(starts)
            .boxed()
            .collect(
                groupingBy(
                    start -> PlainRules.form(ops, start, length), LinkedHashMap::new, toList()));
    if (cuts.length > 0) {
      offer(length, IntStream.of(starts).filter(at -> cutsIn(at, length).count() == 0).toArray());
      offer(cuts[cuts.length - 1], starts);
      offer(length - cuts[0], shifted(starts, cuts[0]));
    } else if (!distances(length, starts).isEmpty()) {
      dealAll(length, starts);
    } else if (classes.size() > 1) {
      offer(length - 1, starts);
      offer(length - 1, shifted(starts, 1));
      classes.values().forEach(alike -> offer(length, array(alike)));
      if (oneKindAt(starts, length)) {
        offer(length, shifted(starts, 1));
      }
    } else if (accepted.stream().allMatch(a -> PlainRules.nests(a, Match.of(length, starts)))) {
      accepted.add(Match.of(length, starts));
    }
  }

  private void dealAll(int length, int[] starts) {
    NavigableSet<Integer> distances = distances(length, starts);
    if (dominated(distances.last(), starts)) {
      distances.clear();
    }
    if (starts[starts.length - 1] - starts[0] >= length) {
      distances.add(length);
    }
    int most =
        accepted.stream()
            .filter(a -> contains(a, 1, starts))
            .mapToInt(Match::count)
            .max()
            .orElse(1);
    int opened = Math.min(3, starts.length - 1);
    for (int distance : distances) {
      TreeSet<List<List<Integer>>> openings = new TreeSet<>(comparing(PlainPopart::sortKey));
      for (int first = 0; first < opened; first++) {
        List<List<Integer>> groups = new ArrayList<>();
        deal(groups, starts[first], distance);
        for (int other = 0; other < opened; other++) {
          if (other != first) {
            deal(groups, starts[other], distance);
          }
        }
        groups.forEach(Collections::sort);
        openings.add(groups);
      }
      for (List<List<Integer>> groups : openings) {
        IntStream.of(starts).skip(opened).forEach(start -> deal(groups, start, distance));
        groups.stream()
            .filter(group -> group.size() >= 2 * most)
            .forEach(group -> offer(distance, array(group)));
      }
    }
  }

  private static String sortKey(List<List<Integer>> groups) {
    StringBuilder key = new StringBuilder();
    for (List<Integer> group : groups) {
      key.append((char) group.size());
      group.forEach(start -> key.append((char) start.intValue()));
    }
    return key.toString();
  }

  private static void deal(List<List<Integer>> groups, int start, int distance) {
    for (List<Integer> group : groups) {
      if (group.stream().allMatch(member -> Math.abs(member - start) >= distance)) {
        group.add(start);
        return;
      }
    }
    groups.add(new ArrayList<>(List.of(start)));
  }

  private void offer(int length, int[] starts) {
    if (length >= 1
        && starts.length >= 2
        && !dominated(length, starts)
        && accepted.stream().noneMatch(outer -> subsumes(outer, length, starts))
        && seen.add(Match.of(length, starts))) {
      queue.add(Match.of(length, starts));
    }
  }

  private boolean dominated(int length, int[] starts) {
    return queue.stream()
        .anyMatch(other -> other.length == length && common(other, starts) == starts.length);
  }

  private static boolean redundant(Match outer, int length, int[] starts) {
    return (outer.length == length && common(outer, starts) > 0)
        || (contains(outer, length, starts) && starts.length < 2 * outer.count());
  }

  private static boolean subsumes(Match outer, int length, int[] starts) {
    return outer.count() == starts.length
        && IntStream.range(0, starts.length)
            .allMatch(at -> contains(Match.of(outer.length, outer.starts[at]), length, starts[at]));
  }

  private static boolean contains(Match outer, int length, int... starts) {
    return IntStream.of(starts)
        .allMatch(
            start ->
                IntStream.of(outer.starts)
                    .anyMatch(from -> from <= start && start + length <= from + outer.length));
  }

  private static long common(Match match, int[] starts) {
    return IntStream.of(starts).filter(at -> Arrays.binarySearch(match.starts, at) >= 0).count();
  }

  private IntStream cutsIn(int start, int length) {
    return accepted.stream()
        .filter(match -> match.length >= 2)
        .flatMapToInt(
            match -> IntStream.of(match.starts).flatMap(at -> IntStream.of(at, at + match.length)))
        .map(cut -> cut - start)
        .filter(offset -> offset > 0 && offset < length);
  }

  private static NavigableSet<Integer> distances(int length, int[] starts) {
    TreeSet<Integer> all = new TreeSet<>();
    IntStream.of(starts).forEach(one -> IntStream.of(shifted(starts, -one)).forEach(all::add));
    return new TreeSet<>(all.subSet(1, length));
  }

  private boolean oneKindAt(int[] starts, int offset) {
    int[] places = shifted(starts, offset);
    return places[0] >= 0
        && places[places.length - 1] < ops.size()
        && Set.copyOf(kinds(IntStream.of(places))).size() == 1;
  }

  private List<String> kinds(IntStream positions) {
    return positions.mapToObj(position -> ops.get(position).kind()).toList();
  }

  private double value(Match match) {
    return ops.stream().skip(match.starts[0]).limit(match.length).mapToDouble(Op::value).sum();
  }

  private static int[] shifted(int[] starts, int shift) {
    return IntStream.of(starts).map(start -> start + shift).toArray();
  }

  private static int[] array(List<Integer> numbers) {
    return numbers.stream().mapToInt(Integer::intValue).toArray();
  }
}
