package io.quern.core.subgraph.layers;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * An order of all ops in which every window is contiguous. Other ops keep their order where they
 * can, and a window stands where its last op stood. So the work that an exporter put inside the
 * first layer, and that the others share, moves ahead of it.
 */
public final class LayerOrder {
  private final Dataflow graph;
  private final List<Layer> layers;

  // By op.
  private final int[] layerOf;
  private final int[] windowOf;

  /** The last op of the op's window, which stands for it; or else the op itself. */
  private final int[] leaders;

  private final IntArrayList order = new IntArrayList();

  LayerOrder(Dataflow graph, List<Layer> found) {
    this.graph = graph;
    layers = new ArrayList<>(found);
    layerOf = new int[graph.size()];
    windowOf = new int[graph.size()];
    leaders = new int[graph.size()];
    // Windows on chains that feed each other in turn cannot all be called.
    for (int tangled = arrange(); tangled >= 0; tangled = arrange()) {
      layers.remove(tangled);
    }
  }

  public List<Layer> layers() {
    return layers;
  }

  /** The op at each new position. */
  public int[] order() {
    return order.toIntArray();
  }

  /** Gives the index of a layer that lies on a cycle, or -1 once all ops are written. */
  private int arrange() {
    index();
    order.clear();
    BitSet entered = new BitSet();
    BitSet written = new BitSet();
    // Holds a leader to enter, or the complement of one whose inputs have all been written.
    IntArrayList pending = new IntArrayList();
    for (int root = 0; root < leaders.length; root++) {
      if (leaders[root] == root) {
        pending.push(root);
      }
      while (!pending.isEmpty()) {
        int leader = pending.popInt();
        if (leader < 0) {
          written.set(~leader);
          order.addElements(order.size(), members(~leader));
        } else if (!entered.get(leader)) {
          entered.set(leader);
          pending.push(~leader);
          pushInputs(leader, pending);
        } else if (!written.get(leader)) {
          return lastLayerOnCycle(leader, pending);
        }
      }
    }
    return -1;
  }

  private void index() {
    Arrays.fill(layerOf, -1);
    Arrays.setAll(leaders, op -> op);
    for (int layer = 0; layer < layers.size(); layer++) {
      for (int window = 0; window < layers.get(layer).windowCount(); window++) {
        int[] ops = members(layer, window);
        int leader = Arrays.stream(ops).max().orElseThrow();
        for (int op : ops) {
          layerOf[op] = layer;
          windowOf[op] = window;
          leaders[op] = leader;
        }
      }
    }
  }

  private void pushInputs(int leader, IntArrayList pending) {
    for (int op : members(leader)) {
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        int producer = graph.producer(read);
        if (producer >= 0 && leaders[producer] != leader) {
          pending.push(leaders[producer]);
        }
      }
    }
  }

  private int lastLayerOnCycle(int leader, IntArrayList pending) {
    return pending
        .subList(pending.lastIndexOf(~leader), pending.size())
        .intStream()
        .filter(entry -> entry < 0)
        .map(entry -> layerOf[~entry])
        .max()
        .orElseThrow();
  }

  private int[] members(int leader) {
    return layerOf[leader] < 0 ? new int[] {leader} : members(layerOf[leader], windowOf[leader]);
  }

  private int[] members(int layer, int window) {
    return layers.get(layer).rows().stream().mapToInt(row -> row[window]).toArray();
  }
}
