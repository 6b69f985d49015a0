package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * Deals the starts of overlapping windows into groups that do not overlap, as PopART does: each
 * start joins the first group whose members are all far enough away.
 */
final class DisjointWindows {
  /** PopART tries each of the first three starts as the one dealt first. */
  private static final int MAX_OPENINGS = 3;

  private static final Comparator<IntArrayList> GROUP_ORDER =
      Comparator.<IntArrayList>comparingInt(IntArrayList::size)
          .thenComparing(IntArrayList::compareTo);

  private DisjointWindows() {}

  /** The groups of every distinct opening, in PopART's order. Linear in the starts. */
  static List<IntArrayList> deal(int[] starts, int distance) {
    int opened = Math.min(MAX_OPENINGS, starts.length - 1);
    TreeSet<IntArrayList[]> openings =
        new TreeSet<>((one, other) -> Arrays.compare(one, other, GROUP_ORDER));
    for (int first = 0; first < opened; first++) {
      openings.add(opening(starts, opened, first, distance));
    }
    List<IntArrayList> groups = new ArrayList<>();
    for (IntArrayList[] opening : List.copyOf(openings)) {
      groups.addAll(dealRest(new ArrayList<>(List.of(opening)), starts, opened, distance));
    }
    return groups;
  }

  private static IntArrayList[] opening(int[] starts, int opened, int first, int distance) {
    List<IntArrayList> groups = new ArrayList<>(List.of(IntArrayList.of(starts[first])));
    for (int index = 0; index < opened; index++) {
      if (index != first) {
        int group = 0;
        while (group < groups.size() && isNear(groups.get(group), starts[index], distance)) {
          group++;
        }
        join(groups, group, starts[index]);
      }
    }
    groups.forEach(group -> group.sort(null));
    return groups.toArray(IntArrayList[]::new);
  }

  /** The rest ascend, so a group is free once the start has moved far enough past its last. */
  private static List<IntArrayList> dealRest(
      List<IntArrayList> groups, int[] starts, int opened, int distance) {
    int[] groupOf = new int[starts.length];
    for (int group = 0; group < groups.size(); group++) {
      for (int member : groups.get(group)) {
        groupOf[Arrays.binarySearch(starts, member)] = group;
      }
    }
    BitSet free = new BitSet();
    int passed = 0;
    for (int index = opened; index < starts.length; index++) {
      for (; starts[index] - starts[passed] >= distance; passed++) {
        if (groups.get(groupOf[passed]).topInt() == starts[passed]) {
          free.set(groupOf[passed]);
        }
      }
      groupOf[index] = free.isEmpty() ? groups.size() : free.nextSetBit(0);
      free.clear(groupOf[index]);
      join(groups, groupOf[index], starts[index]);
    }
    return groups;
  }

  private static boolean isNear(IntArrayList group, int start, int distance) {
    return group.intStream().anyMatch(member -> Math.abs(member - start) < distance);
  }

  private static void join(List<IntArrayList> groups, int group, int start) {
    if (group == groups.size()) {
      groups.add(new IntArrayList());
    }
    groups.get(group).add(start);
  }
}
