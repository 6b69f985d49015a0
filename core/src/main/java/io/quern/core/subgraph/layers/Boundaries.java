package io.quern.core.subgraph.layers;

import io.quern.core.subgraph.layers.TandemRuns.Run;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the layers of a run begin. A <em>cut</em> lies just before a place.
 *
 * <p>The best cut is the one that the fewest activations cross. Ties go to the cut that gives more
 * layers, then to one between numbered modules, outermost first. After that it should follow a
 * light op that is no conversion, and come late: an activation function or a norm closes a layer.
 */
final class Boundaries {
  /** A skip connection around a longer run is no reason to doubt that its periods are layers. */
  private static final int MOST_PERIODS_EMBEDDED = 3;

  private static final Pattern NUMBERED = Pattern.compile("\\d$");

  private final Dataflow graph;
  private final Chains chains;
  private final Windows windows;
  private final Run run;

  /** The first of the cuts that were measured, which are one period. */
  private final int firstCut;

  private final int[] widths;
  private final int best;

  /**
   * Takes runs of one period, and measures near the end of the longest. Only what is made within
   * the run counts, so a mask that all layers read does not.
   */
  Boundaries(Dataflow graph, Chains chains, Windows windows, List<Run> runs) {
    this.graph = graph;
    this.chains = chains;
    this.windows = windows;
    run = Collections.max(runs, Comparator.comparingInt(Run::length));
    int period = run.period();
    int from = Math.max(run.from(), run.to() - 3 * period);
    firstCut = from + period;
    widths = Arrays.copyOfRange(widths(from, run.to()), period, 2 * period);
    int[] counts = layerCounts(runs);
    best =
        IntStream.range(firstCut, Math.min(firstCut + period, run.to() - period + 1))
            .boxed()
            .min(
                Comparator.<Integer>comparingInt(this::width)
                    .thenComparingInt(cut -> -counts[cut - firstCut])
                    .thenComparingInt(this::numberedModuleDepth)
                    .thenComparing(cut -> graph.role(chains.op(cut - 1)) == Dataflow.Role.CONVERTS)
                    .thenComparingDouble(cut -> graph.value(chains.op(cut - 1)))
                    .thenComparingInt(cut -> -phase(cut)))
            .orElseThrow();
  }

  Run run() {
    return run;
  }

  /** The place at which one of the layers begins. */
  int layerStart() {
    return best;
  }

  /** Whether a cut in the run is as narrow as the boundary between its layers. */
  boolean isNarrow(int cut) {
    return width(cut) <= width(best);
  }

  /**
   * Whether the run is only a part of a larger block: a few periods that a skip connection or a
   * parallel branch passes by.
   */
  boolean isEmbedded() {
    if (run.length() / run.period() > MOST_PERIODS_EMBEDDED) {
      return false;
    }
    int from = run.from();
    int to = run.to();
    for (int step = 0; step < run.length(); step++) {
      from -= chains.isOnPath(from - 1) ? 1 : 0;
      to += chains.isOnPath(to) ? 1 : 0;
    }
    int[] around = widths(from, to);
    for (int cut = run.from() + phase(best); cut <= run.to(); cut += run.period()) {
      if (around[cut - from] > width(best)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the period at a place has the structure of the run's layer, beside its chain too. */
  boolean isLayerAt(int start) {
    Windows.Window layer = windows.window(best, best + run.period());
    return layer.structure().equals(windows.window(start, start + run.period()).structure());
  }

  private int width(int cut) {
    return widths[Math.floorMod(cut - firstCut, run.period())];
  }

  private int phase(int cut) {
    return (cut - run.from()) % run.period();
  }

  /** How many layers the runs hold in all, for each of the cuts measured. */
  private int[] layerCounts(List<Run> runs) {
    int period = run.period();
    int[] counts = new int[period];
    for (Run other : runs) {
      int shift = 0;
      while (shift < period
          && chains.hash(other.from() + shift, period) != chains.hash(firstCut, period)) {
        shift++;
      }
      for (int cut = 0; shift < period && cut < period; cut++) {
        counts[cut] += (other.length() - (shift + cut) % period) / period;
      }
    }
    return counts;
  }

  /** The ops that the chain's values reach. A mask that depends only on their shape is not one. */
  private IntSet fedByChain(int from, int[] region) {
    IntSet fed = IntOpenHashSet.of(chains.op(from));
    for (int op : region) {
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        int producer = graph.producer(read);
        if (graph.readsActivation(read)
            && producer >= 0
            && (producer == chains.op(from - 1) || fed.contains(producer))) {
          fed.add(op);
        }
      }
    }
    return fed;
  }

  /** By cut, from the first. An op beside the chain is taken to run as late as it can. */
  private int[] widths(int from, int to) {
    int[] region = windows.between(from, to);
    IntSet fed = fedByChain(from, region);
    Int2IntOpenHashMap due = new Int2IntOpenHashMap();
    for (int place = from; place < to; place++) {
      due.put(chains.op(place), place);
    }
    Int2IntOpenHashMap lastNeeded = new Int2IntOpenHashMap();
    int[] changes = new int[to - from + 1];
    for (int index = region.length - 1; index >= 0; index--) {
      int op = region[index];
      int made = due.get(op);
      lastNeeded.clear();
      for (int use = 0; fed.contains(op) && use < graph.useCount(op); use++) {
        int read = graph.use(op, use);
        if (graph.readsActivation(read) && due.containsKey(graph.reader(read))) {
          lastNeeded.mergeInt(graph.tensor(read), due.get(graph.reader(read)), Math::max);
        }
      }
      for (int needed : lastNeeded.values()) {
        changes[made + 1 - from]++;
        changes[needed + 1 - from]--;
      }
      for (int read = graph.firstRead(op); read < graph.firstRead(op + 1); read++) {
        due.mergeInt(graph.producer(read), made, Math::min);
      }
    }
    for (int cut = 1; cut < changes.length; cut++) {
      changes[cut] += changes[cut - 1];
    }
    return changes;
  }

  /** The depth at which the modules on both sides differ, if they do so in a number. */
  private int numberedModuleDepth(int cut) {
    String[] before = graph.module(chains.op(cut - 1)).split("\\.", -1);
    String[] after = graph.module(chains.op(cut)).split("\\.", -1);
    int depth = Arrays.mismatch(before, after);
    boolean numbered =
        depth >= 0
            && depth < Math.min(before.length, after.length)
            && NUMBERED.matcher(before[depth]).find()
            && NUMBERED.matcher(after[depth]).find();
    return numbered ? depth : Integer.MAX_VALUE;
  }
}
