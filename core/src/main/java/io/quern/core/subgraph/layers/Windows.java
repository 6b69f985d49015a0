package io.quern.core.subgraph.layers;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/** Takes the ops that lie between two cuts of a chain, and describes their structure. */
final class Windows {
  /**
   * The ops between two cuts, in an order that follows from their structure alone.
   *
   * @param feeder the op before the first cut, or -1
   * @param ops depth first from the last op, which comes last
   * @param structure equal for two windows just when their ops and inner wiring are
   */
  record Window(int feeder, IntArrayList ops, IntArrayList structure) {}

  /** Real models take under ten. The bound keeps the work linear on any graph. */
  private static final int VISITS_PER_OP = 100;

  private final Dataflow graph;
  private final Chains chains;

  // An op belongs to the set at hand if its mark is the latest one.
  private final int[] marks;
  private int mark;

  private final int[] indices;
  private long visitsLeft;

  Windows(Dataflow graph, Chains chains) {
    this.graph = graph;
    this.chains = chains;
    marks = new int[graph.size()];
    indices = new int[graph.size()];
    visitsLeft = (long) VISITS_PER_OP * graph.size();
  }

  /** Whether the search has done all the work that a graph of this size is allowed. */
  boolean isSpent() {
    return visitsLeft < 0;
  }

  /**
   * The ops that the last place needs and that depend on the activation entering the first, in
   * ascending order. So a mask or a position table is not among them, wherever it stands.
   */
  int[] between(int from, int to) {
    int feeder = chains.op(from - 1);
    int first = chains.op(from);
    int lowest = feeder < 0 ? first : feeder + 1;
    for (int read = graph.firstRead(first); read < graph.firstRead(first + 1); read++) {
      if (graph.producer(read) == feeder && graph.readsActivation(read)) {
        lowest = Math.min(lowest, graph.firstReader(read));
      }
    }
    int[] needed = neededBy(chains.op(to - 1), lowest);
    mark++;
    IntArrayList inside = new IntArrayList();
    for (int op : needed) {
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        if (isMarked(graph.producer(read)) || enters(read, feeder, first)) {
          marks[op] = mark;
          inside.add(op);
          break;
        }
      }
    }
    return inside.toIntArray();
  }

  Window window(int from, int to) {
    IntArrayList ops = new IntArrayList(between(from, to).length);
    int inside = mark++;
    IntArrayList structure = new IntArrayList();
    // Holds an op to enter, or the complement of one whose producers have all been written.
    IntArrayList pending = IntArrayList.of(chains.op(to - 1));
    while (!pending.isEmpty()) {
      int op = pending.popInt();
      if (op < 0) {
        indices[~op] = ops.size();
        ops.add(~op);
        describe(~op, structure);
      } else if (marks[op] == inside) {
        marks[op] = mark;
        pending.push(~op);
        for (int read = graph.firstRead(op + 1) - 1; read >= graph.firstRead(op); read--) {
          if (graph.producer(read) >= 0) {
            pending.push(graph.producer(read));
          }
        }
      }
    }
    return new Window(chains.op(from - 1), ops, structure);
  }

  /** The index of the first op at which two windows of unequal structure differ. */
  int firstDifference(Window one, Window other) {
    int differs = Arrays.mismatch(one.structure.toIntArray(), other.structure.toIntArray());
    int last = Math.min(one.ops.size(), other.ops.size()) - 1;
    int index = 0;
    for (int described = 0; index < last; index++) {
      int op = one.ops.getInt(index);
      described += 1 + 2 * (graph.firstRead(op + 1) - graph.firstRead(op));
      if (described > differs) {
        break;
      }
    }
    return index;
  }

  private void describe(int op, IntArrayList structure) {
    structure.add(graph.form(op));
    for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
      boolean inner = isMarked(graph.producer(read));
      structure.add(inner ? indices[graph.producer(read)] : -1);
      structure.add(inner ? graph.outputSlot(read) : -1);
    }
  }

  /** Without a feeder, what enters are the graph's inputs that the first op reads. */
  private boolean enters(int read, int feeder, int first) {
    if (graph.producer(read) != feeder || !graph.readsActivation(read)) {
      return false;
    }
    boolean shared = feeder >= 0;
    for (int own = graph.firstRead(first); !shared && own < graph.firstRead(first + 1); own++) {
      shared = graph.tensor(own) == graph.tensor(read);
    }
    return shared;
  }

  private int[] neededBy(int last, int lowest) {
    marks[last] = ++mark;
    IntArrayList needed = IntArrayList.of(last);
    for (int index = 0; index < needed.size(); index++) {
      int op = needed.getInt(index);
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        int producer = graph.producer(read);
        if (producer >= lowest && !isMarked(producer) && !graph.isConstant(producer)) {
          marks[producer] = mark;
          needed.add(producer);
        }
      }
    }
    visitsLeft -= needed.size();
    int[] sorted = needed.toIntArray();
    Arrays.sort(sorted);
    return sorted;
  }

  private boolean isMarked(int op) {
    return op >= 0 && marks[op] == mark;
  }
}
