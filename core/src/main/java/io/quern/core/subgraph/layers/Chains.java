package io.quern.core.subgraph.layers;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The ops that make activations, cut into paths and laid end to end. An index into that row is a
 * <em>place</em>. Each path is preceded by one place for the op that feeds it.
 *
 * <p>A path is walked back from the deepest op not yet on one, through each op's deepest input. But
 * a mask or an encoder's output may be deeper than a first layer's own input, and would lead the
 * walk out of that layer. So where the walk repeats itself, it turns as it did the time before.
 */
final class Chains {
  /** How many ops must agree before a walk counts as repeating itself. */
  private static final int CONTEXT = 4;

  /** Odd and arbitrary. Hashes only propose windows, which are then compared in full. */
  private static final long BASE = 0x9E37_79B9_7F4A_7C15L;

  private final int[] ops;

  /** The op's kind, or a negative number of its own for the place before a path. */
  private final int[] tokens;

  private final long[] prefixHashes;
  private final long[] powers;

  Chains(Dataflow graph) {
    Walk walk = new Walk(graph);
    ops = IntArrays.reverse(walk.ops.toIntArray());
    tokens = new int[ops.length];
    prefixHashes = new long[ops.length + 1];
    powers = new long[ops.length + 1];
    powers[0] = 1;
    for (int place = 0; place < ops.length; place++) {
      boolean feeds = walk.turns.getInt(ops.length - 1 - place) == Walk.FEEDS;
      tokens[place] = feeds ? ~place : graph.kind(ops[place]);
      prefixHashes[place + 1] = prefixHashes[place] * BASE + HashCommon.mix(tokens[place] + 1L);
      powers[place + 1] = powers[place] * BASE;
    }
  }

  int size() {
    return ops.length;
  }

  /** Before a path this is the op that feeds it, or -1 if only the graph's inputs do. */
  int op(int place) {
    return ops[place];
  }

  int token(int place) {
    return tokens[place];
  }

  boolean isOnPath(int place) {
    return place < tokens.length && tokens[place] >= 0;
  }

  long hash(int from, int length) {
    return prefixHashes[from + length] - prefixHashes[from] * powers[length];
  }

  /** All paths, each from its end to its start. */
  private static final class Walk {
    static final int FEEDS = -2;

    final IntArrayList ops = new IntArrayList();

    /** Which of each op's reads was followed, or -1. */
    final IntArrayList turns = new IntArrayList();

    private final Dataflow graph;
    private final double[] depths;
    private final BitSet walked = new BitSet();
    private final Long2IntOpenHashMap stepByContext = new Long2IntOpenHashMap();

    Walk(Dataflow graph) {
      this.graph = graph;
      stepByContext.defaultReturnValue(-1);
      depths = new double[graph.size()];
      int[] ends = IntStream.range(0, graph.size()).filter(graph::makesActivation).toArray();
      for (int op : ends) {
        int input = producer(op, deepestTurn(op));
        depths[op] = (input < 0 ? 0 : depths[input]) + 1 + graph.value(op);
      }
      IntArrays.mergeSort(ends, (one, other) -> Double.compare(depths[other], depths[one]));
      for (int end : ends) {
        if (!walked.get(end)) {
          walkBack(end);
        }
      }
    }

    private void walkBack(int end) {
      int first = ops.size();
      int earlier = -1;
      int op = end;
      while (op >= 0 && !walked.get(op)) {
        walked.set(op);
        ops.add(op);
        int latest = ops.size() - first < CONTEXT ? -1 : stepByContext.put(context(), turns.size());
        if (earlier < 0 || !canTurnLike(earlier, op)) {
          earlier = latest >= 0 && canTurnLike(latest, op) ? latest : -1;
        }
        int turn = earlier < 0 ? deepestTurn(op) : turns.getInt(earlier++);
        turns.add(turn);
        op = producer(op, turn);
      }
      ops.add(op);
      turns.add(FEEDS);
    }

    private long context() {
      long hash = 0;
      for (int step = ops.size() - CONTEXT; step < ops.size(); step++) {
        hash = (hash + graph.kind(ops.getInt(step)) + 1) * BASE;
      }
      return hash;
    }

    private boolean canTurnLike(int step, int op) {
      int turn = turns.getInt(step);
      if (turn < 0 || graph.form(ops.getInt(step)) != graph.form(op)) {
        return false;
      }
      int next = producer(op, turn);
      return next >= 0
          && graph.makesActivation(next)
          && graph.kind(next) == graph.kind(ops.getInt(step + 1));
    }

    /** Ties go to the first slot, which unlike a position is the same in every layer. */
    private int deepestTurn(int op) {
      int best = -1;
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        int input = graph.producer(read);
        if (input >= 0
            && graph.readsActivation(read)
            && (best < 0 || depths[input] > depths[producer(op, best)])) {
          best = read - graph.firstRead(op);
        }
      }
      return best;
    }

    private int producer(int op, int turn) {
      return turn < 0 ? -1 : graph.producer(graph.firstRead(op) + turn);
    }
  }
}
