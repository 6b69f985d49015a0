package io.quern.core.subgraph;

import io.quern.core.PublicApi;
import io.quern.core.subgraph.Validator.Likeness;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the repeated subgraphs of a schedule. Immutable; each {@code with} method gives a copy.
 *
 * <p>Two windows of one length are isomorphic when, op by op, their kinds and filled slots agree,
 * their inputs come from the same places inside or pair off one to one outside, and the same
 * outputs are needed afterwards. Matches are valid when each has two or more disjoint, isomorphic
 * windows, no two windows cross or coincide, and all windows of a match hold the same inner ones.
 *
 * <p>Results are always valid, and depend only on the schedule and the settings.
 */
@PublicApi
public final class Outliner implements Serializable {
  private static final long serialVersionUID = 1;

  /** A few minutes. Only long periodic schedules need more, and {@code best} suits those. */
  private static final long POPART_STEPS = 100_000_000_000L;

  /** For PopART's search as a start for {@code best}: six times what DenseNet-121 takes. */
  private static final long SUGGESTION_STEPS = 50_000_000;

  /** About a second. Real models gain little from more. */
  private static final long IMPROVEMENT_STEPS = 200_000_000;

  /** Enough to tell a good order from a bad one. */
  private static final long ORDER_TRIAL_STEPS = IMPROVEMENT_STEPS / 20;

  private final boolean popart;
  private final float threshold;
  private final float breakCost;
  private final double callCost;
  private final boolean rescheduling;

  /** How many levels {@link #layers} outlines, or 0 for the other methods. */
  private final int layerDepth;

  private Outliner(
      boolean popart,
      float threshold,
      float breakCost,
      double callCost,
      boolean rescheduling,
      int layerDepth) {
    this.layerDepth = layerDepth;
    this.popart = popart;
    this.threshold = threshold;
    this.breakCost = breakCost;
    this.callCost = callCost;
    this.rescheduling = rescheduling;
  }

  /**
   * Minimises {@link Outline#left}, by a heuristic: near-linear time, plus a fixed number of steps
   * of improvement. It is never worse than {@link #popart} with the same settings where that search
   * is short. Sequences do not bind it. Matches come longest first.
   */
  public static Outliner best() {
    return new Outliner(false, 1, 10_000, 1, false, 0);
  }

  /**
   * Gives the matches of Graphcore PopART's outliner in its order. Time and memory grow at least
   * with the square of a periodic run's length.
   */
  public static Outliner popart() {
    return new Outliner(true, 1, 10_000, 1, false, 0);
  }

  /**
   * Finds the blocks that a person would draw: one match for each kind of repeated layer, with its
   * boundaries where the fewest activations cross. Takes O(n log n) time.
   *
   * <p>It reorders the ops, so that each layer is contiguous and what the layers share comes before
   * them. Sequences do not bind it. Its windows agree in their ops and inner wiring, but unlike
   * isomorphic ones they may differ in which outside inputs coincide, as tied weights do, and in
   * which outputs are needed. It knows ONNX's names for a few op types, such as {@code Shape} and
   * {@code Cast}; an op's type is its kind up to the first {@code |}.
   */
  public static Outliner layers() {
    return new Outliner(false, 1, 10_000, 1, false, 1);
  }

  /** How many levels {@link #layers} outlines: 1, the default, or 2 for the repeats inside them. */
  public Outliner withDepth(int levels) {
    if (layerDepth == 0) {
      throw new IllegalStateException("Only Outliner.layers() has a depth.");
    } else if (levels < 1) {
      throw new IllegalArgumentException("The depth must be at least 1, not " + levels + ".");
    }
    return new Outliner(popart, threshold, breakCost, callCost, rescheduling, levels);
  }

  /** What a PopART match must be worth beyond the matches inside it. The default is 1. */
  public Outliner withThreshold(float value) {
    if (!Float.isFinite(value)) {
      throw new IllegalArgumentException("The threshold must be finite, not " + value + ".");
    }
    return new Outliner(popart, value, breakCost, callCost, rescheduling, layerDepth);
  }

  /** PopART's penalty for breaking a sequence. The default is 10,000. */
  public Outliner withBreakCost(float value) {
    requireCost("break", value);
    return new Outliner(popart, threshold, value, callCost, rescheduling, layerDepth);
  }

  /** What one stored call costs. The default is 1. */
  public Outliner withCallCost(double value) {
    requireCost("call", value);
    return new Outliner(popart, threshold, breakCost, value, rescheduling, layerDepth);
  }

  /**
   * Also tries orders that follow from the graph's structure, and takes one if it leaves less. A
   * schedule with sequences keeps its order, since they are stated in positions.
   */
  public Outliner withRescheduling() {
    return new Outliner(popart, threshold, breakCost, callCost, true, layerDepth);
  }

  /**
   * Searches one schedule.
   *
   * @throws SearchLimitException if the method is {@link #popart} and the schedule is beyond it
   */
  public Outline search(Schedule schedule) {
    if (layerDepth > 0) {
      return LayerOutline.search(schedule, callCost, layerDepth);
    }
    Outline given = searchInGivenOrder(schedule);
    if (!rescheduling || schedule.hasSequences()) {
      return given;
    }
    int[] order = mostPromisingOrder(schedule);
    try {
      Outline rescheduled = search(schedule.reordered(order), order);
      return rescheduled.left() < given.left() ? rescheduled : given;
    } catch (SearchLimitException tooRegular) {
      return given;
    }
  }

  /**
   * Validates and weighs matches from any source.
   *
   * @throws IllegalArgumentException if they are not valid, naming the rule and the windows
   */
  public Outline evaluate(Schedule schedule, List<Match> matches) {
    Likeness likeness = layerDepth > 0 ? Likeness.WITHIN : Likeness.ISOMORPHIC;
    return new Outline(schedule, givenOrder(schedule), matches, callCost, likeness, List.of());
  }

  /** Whether every window that it finds is connected, as a layer is. */
  boolean followsWiring() {
    return layerDepth > 0;
  }

  boolean reschedules() {
    return rescheduling;
  }

  Outline searchInGivenOrder(Schedule schedule) {
    return search(schedule, givenOrder(schedule));
  }

  private Outline search(Schedule schedule, int[] order) {
    NetValues netValues = new NetValues(schedule, breakCost);
    List<Match> accepted =
        popart
            ? PopartSearch.run(schedule, netValues, new Budget(POPART_STEPS))
            : suggestions(schedule, netValues);
    Outline reference =
        new Outline(schedule, order, netValues.above(threshold, accepted), callCost);
    if (popart) {
      return reference;
    }
    List<Match> found = BestSearch.run(schedule, callCost, accepted, IMPROVEMENT_STEPS);
    Outline improved = new Outline(schedule, order, found, callCost);
    return improved.left() <= reference.left() ? improved : reference;
  }

  /** What PopART accepts, or nothing if that takes long. */
  static List<Match> suggestions(Schedule schedule, NetValues netValues) {
    try {
      return PopartSearch.run(schedule, netValues, new Budget(SUGGESTION_STEPS));
    } catch (SearchLimitException tooLong) {
      return List.of();
    }
  }

  private int[] mostPromisingOrder(Schedule schedule) {
    int[] best = givenOrder(schedule);
    double least = Double.POSITIVE_INFINITY;
    for (int[] order : Rescheduler.orders(schedule)) {
      Schedule trial = schedule.reordered(order);
      double left = evaluate(trial, quickMatches(trial)).left();
      if (left < least) {
        least = left;
        best = order;
      }
    }
    return best;
  }

  private List<Match> quickMatches(Schedule schedule) {
    if (popart) {
      NetValues netValues = new NetValues(schedule, breakCost);
      return netValues.above(threshold, suggestions(schedule, netValues));
    }
    return BestSearch.run(schedule, callCost, List.of(), ORDER_TRIAL_STEPS);
  }

  private static int[] givenOrder(Schedule schedule) {
    return IntStream.range(0, schedule.size()).toArray();
  }

  private static void requireCost(String name, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException(
          "The %s cost must be finite and at least 0, not %s.".formatted(name, value));
    }
  }
}
