package io.quern.core.subgraph.layers;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;

import io.quern.core.subgraph.layers.TandemRuns.Run;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The stretches of the chains that may be layers. A place is free until its op is taken. */
final class Candidates {
  /** Of each sort. A model has a few kinds of layer, and each candidate costs a pass. */
  private static final int MOST = 64;

  private final Dataflow graph;
  private final Chains chains;
  private final BitSet taken;

  /** The value of the ops before each place. */
  private final double[] values;

  Candidates(Dataflow graph, Chains chains, BitSet taken) {
    this.graph = graph;
    this.chains = chains;
    this.taken = taken;
    values = new double[chains.size() + 1];
    for (int place = 0; place < chains.size(); place++) {
      values[place + 1] = values[place] + (isFree(place) ? graph.value(chains.op(place)) : 0);
    }
  }

  boolean isFree(int place) {
    return chains.isOnPath(place) && !taken.get(chains.op(place));
  }

  double value(int from, int length) {
    return values[from + length] - values[from];
  }

  /**
   * The tandem runs, grouped by what they repeat, wherever in the period they begin. Longest period
   * first.
   */
  List<List<Run>> stacks() {
    List<Run> runs = TandemRuns.of(chains).stream().filter(run -> run.period() > 1).toList();
    return mostValuable(group(runs, this::cyclicHash)).stream()
        .sorted(comparingInt(group -> -group.get(0).period()))
        .toList();
  }

  /** The parts of the runs that are free and still runs. */
  List<Run> freeParts(List<Run> runs) {
    List<Run> parts = new ArrayList<>();
    for (Run run : runs) {
      for (int from = run.from(); from < run.to(); from++) {
        int to = freeUntil(from, run.to());
        if (to - from >= 2 * run.period()) {
          parts.add(new Run(from, to, run.period()));
        }
        from = to;
      }
    }
    return parts;
  }

  /** What repeats between layers, such as the first block of each stage. */
  List<Run> gaps() {
    List<Run> gaps = new ArrayList<>();
    for (int from = 1; from < chains.size(); from++) {
      int to = freeUntil(from, chains.size());
      if (to > from && chains.isOnPath(from - 1) && chains.isOnPath(to)) {
        gaps.add(new Run(from, to, to - from));
      }
      from = to;
    }
    return repeated(gaps);
  }

  /** Repeated free stretches that a skip connection spans, with a light op that follows the sum. */
  List<Run> residualBlocks() {
    int[] places = new int[graph.size()];
    for (int place = 0; place < chains.size(); place++) {
      if (chains.isOnPath(place)) {
        places[chains.op(place)] = place;
      }
    }
    List<Run> blocks = new ArrayList<>();
    int free = 0;
    for (int from = 1; from < chains.size(); from++) {
      free = from < free ? free : freeUntil(from, chains.size());
      int fork = chains.op(from - 1);
      int to = from;
      for (int use = 0; from < free && fork >= 0 && use < graph.useCount(fork); use++) {
        int place = places[graph.reader(graph.use(fork, use))];
        to = place < free ? Math.max(to, place + 1) : to;
      }
      if (to > from + 1) {
        boolean closed =
            to < free && graph.useCount(chains.op(to - 1)) == 1 && value(to, 1) <= value(to - 1, 1);
        to += closed ? 1 : 0;
        blocks.add(new Run(from, to, to - from));
        from = to - 1;
      }
    }
    return repeated(blocks);
  }

  /** The starts of the free, disjoint stretches in {@code [from, to)} that equal a given one. */
  IntArrayList occurrences(int start, int length, int from, int to) {
    IntArrayList starts = new IntArrayList();
    long hash = chains.hash(start, length);
    for (int place = from; place + length <= to; place++) {
      if (chains.token(place) == chains.token(start) && chains.hash(place, length) == hash) {
        int end = freeUntil(place, place + length);
        if (end == place + length) {
          starts.add(place);
        }
        place = Math.max(place, end - 1);
      }
    }
    return starts;
  }

  private int freeUntil(int from, int limit) {
    int to = from;
    while (to < limit && isFree(to)) {
      to++;
    }
    return to;
  }

  private long cyclicHash(Run run) {
    long hash = 0;
    for (int place = run.from(); place < run.from() + run.period(); place++) {
      hash += HashCommon.murmurHash3(chains.hash(place, run.period()));
    }
    return hash;
  }

  private List<Run> repeated(List<Run> stretches) {
    Collection<List<Run>> groups = group(stretches, one -> chains.hash(one.from(), one.length()));
    groups.removeIf(group -> group.size() < 2);
    return mostValuable(groups).stream().map(group -> group.get(0)).toList();
  }

  private static Collection<List<Run>> group(List<Run> runs, ToLongFunction<Run> key) {
    Map<Long, List<Run>> groups = new LinkedHashMap<>();
    runs.forEach(
        run -> groups.computeIfAbsent(key.applyAsLong(run), unused -> new ArrayList<>()).add(run));
    return groups.values();
  }

  private List<List<Run>> mostValuable(Collection<List<Run>> groups) {
    return groups.stream()
        .map(group -> Map.entry(group, value(group)))
        .sorted(comparingDouble(entry -> -entry.getValue()))
        .limit(MOST)
        .map(Map.Entry::getKey)
        .toList();
  }

  private double value(List<Run> runs) {
    return runs.stream().mapToDouble(run -> value(run.from(), run.length())).reduce(0, Double::sum);
  }
}
