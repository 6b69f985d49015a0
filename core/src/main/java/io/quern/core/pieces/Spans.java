package io.quern.core.pieces;

import it.unimi.dsi.fastutil.ints.IntArrays;

/** A growing list of byte ranges, in the layout that a word table looks up in batches. */
public final class Spans {
  private int[] edges = new int[256];
  private int edgeCount;

  public void add(int from, int to) {
    if (edgeCount == edges.length) {
      edges = IntArrays.forceCapacity(edges, Math.multiplyExact(2, edgeCount), edgeCount);
    }
    edges[edgeCount] = from;
    edges[edgeCount + 1] = to;
    edgeCount += 2;
  }

  public void clear() {
    edgeCount = 0;
  }

  public int size() {
    return edgeCount >> 1;
  }

  public int from(int span) {
    return edges[2 * span];
  }

  public int to(int span) {
    return edges[2 * span + 1];
  }

  /** Span i is from {@code edges[2i]} up to {@code edges[2i + 1]}. */
  public int[] edges() {
    return edges;
  }
}
