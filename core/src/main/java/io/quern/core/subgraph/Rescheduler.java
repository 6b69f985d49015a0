package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Topological orders that follow from a graph's structure, whatever order its ops came in.
 *
 * <p>Each is depth first from the ops that nothing reads: an op comes straight after the ops that
 * it needs, so like parts of the graph are written out alike. Only ops with the same depth and the
 * same ancestry are told apart by their given position. Each order takes O(n log n) time.
 */
final class Rescheduler {
  /**
   * An op is shared if its readers are spread over more than this share of the graph's depth. A
   * mask that two layers read passes; a residual connection in a model of five layers does not.
   */
  private static final double SHARED_SPREAD = 0.25;

  private final int size;
  private final int[][] producers;

  /** The longest chain of ops that leads to each op. */
  private final int[] depths;

  /** A hash of each op's kind and of all that it is computed from. */
  private final long[] ancestries;

  // The least and greatest depth of each op's readers; 0 where it has none.
  private final int[] nearestReaders;
  private final int[] furthestReaders;

  private Rescheduler(Schedule schedule) {
    size = schedule.size();
    producers = new int[size][];
    depths = new int[size];
    ancestries = new long[size];
    nearestReaders = new int[size];
    furthestReaders = new int[size];
    Wiring wiring = schedule.wiring;
    for (int op = 0; op < size; op++) {
      producers[op] =
          IntStream.range(wiring.first(op), wiring.first(op + 1))
              .filter(touch -> !wiring.isWrite(touch) && wiring.producer(touch) >= 0)
              .map(wiring::producer)
              .toArray();
      ancestries[op] = schedule.kind(op).hashCode();
      for (int producer : producers[op]) {
        depths[op] = Math.max(depths[op], depths[producer] + 1);
        ancestries[op] = Fingerprints.mix(ancestries[op], ancestries[producer]);
      }
      for (int producer : producers[op]) {
        if (nearestReaders[producer] == 0 || depths[op] < nearestReaders[producer]) {
          nearestReaders[producer] = depths[op];
        }
        furthestReaders[producer] = Math.max(furthestReaders[producer], depths[op]);
      }
    }
  }

  /** Up to nine distinct orders, each listing the given positions in their new sequence. */
  static List<int[]> orders(Schedule schedule) {
    Rescheduler graph = new Rescheduler(schedule);
    IntComparator bySlot = (unusedOne, unusedOther) -> 0; // The sort is stable.
    IntComparator shallowFirst = (one, other) -> graph.depths[one] - graph.depths[other];
    List<int[]> orders = new ArrayList<>();
    // Left to itself, depth-first order puts what all layers share inside the first of them.
    for (IntArrayList roots : List.of(new IntArrayList(), graph.sharedOps(), graph.sources())) {
      roots.addAll(graph.sinks());
      for (IntComparator inputOrder : List.of(bySlot, shallowFirst.reversed(), shallowFirst)) {
        int[] order = graph.depthFirst(roots, inputOrder);
        if (orders.stream().noneMatch(known -> Arrays.equals(known, order))) {
          orders.add(order);
        }
      }
    }
    return orders;
  }

  private IntArrayList sinks() {
    return shallowFirst(IntStream.range(0, size).filter(op -> furthestReaders[op] == 0));
  }

  private IntArrayList sources() {
    return shallowFirst(IntStream.range(0, size).filter(op -> depths[op] == 0));
  }

  private IntArrayList sharedOps() {
    double spread = SHARED_SPREAD * Arrays.stream(depths).max().orElse(0);
    return shallowFirst(
        IntStream.range(0, size).filter(op -> furthestReaders[op] - nearestReaders[op] > spread));
  }

  private IntArrayList shallowFirst(IntStream ops) {
    IntArrayList sorted = IntArrayList.toList(ops);
    sorted.sort(
        (int one, int other) ->
            depths[one] != depths[other]
                ? depths[one] - depths[other]
                : Long.compare(ancestries[one], ancestries[other]));
    return sorted;
  }

  private int[] depthFirst(IntArrayList roots, IntComparator inputOrder) {
    IntArrayList order = new IntArrayList(size);
    BitSet entered = new BitSet();
    // Holds an op to enter, or the complement of one whose producers have all been written.
    IntArrayList pending = new IntArrayList();
    pushReversed(roots, pending);
    while (!pending.isEmpty()) {
      int op = pending.popInt();
      if (op < 0) {
        order.add(~op);
      } else if (!entered.get(op)) {
        entered.set(op);
        pending.push(~op);
        IntArrayList inputs = new IntArrayList(producers[op]);
        inputs.sort(inputOrder);
        pushReversed(inputs, pending);
      }
    }
    return order.toIntArray();
  }

  private static void pushReversed(IntArrayList ops, IntArrayList pending) {
    for (int index = ops.size() - 1; index >= 0; index--) {
      pending.push(ops.getInt(index));
    }
  }
}
