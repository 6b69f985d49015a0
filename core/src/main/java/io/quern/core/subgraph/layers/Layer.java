package io.quern.core.subgraph.layers;

import java.util.List;

/**
 * One kind of layer.
 *
 * @param rows its ops with producers first; each row holds that op of every window
 * @param misses the parts of the graph that resemble it and do not match
 */
public record Layer(List<int[]> rows, List<Miss> misses) {
  /** The op at which a part of the graph differs, and the layer's op that it should equal. */
  public record Miss(int op, int expected) {}

  public int windowCount() {
    return rows.get(0).length;
  }
}
