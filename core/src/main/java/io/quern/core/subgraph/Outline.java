package io.quern.core.subgraph;

import io.quern.core.PublicApi;
import io.quern.core.subgraph.Validator.Call;
import io.quern.core.subgraph.Validator.Likeness;
import java.util.ArrayList;
import java.util.List;

/**
 * Valid matches of a schedule, and what they save.
 *
 * <p>Each match's body is stored once, and each window becomes a call. The cost of a body, or of
 * the top level, is the value of its ops outside any nested window plus the call cost for each
 * directly nested window.
 */
@PublicApi
public final class Outline {
  private final Schedule schedule;
  final int[] order;
  private final List<Match> matches;
  final double callCost;
  final Likeness likeness;
  private final List<NearMiss> nearMisses;

  // By match, with the top level last.
  private final List<List<Call>> calls;
  private final double[] costs;

  Outline(Schedule schedule, int[] order, List<Match> matches, double callCost) {
    this(schedule, order, matches, callCost, Likeness.ISOMORPHIC, List.of());
  }

  Outline(
      Schedule schedule,
      int[] order,
      List<Match> matches,
      double callCost,
      Likeness likeness,
      List<NearMiss> nearMisses) {
    this.likeness = likeness;
    this.nearMisses = List.copyOf(nearMisses);
    this.schedule = schedule;
    this.order = order;
    this.matches = List.copyOf(matches);
    this.callCost = callCost;
    calls = Validator.bodies(schedule, this.matches, likeness);
    costs = new double[calls.size()];
    for (int body = 0; body < costs.length; body++) {
      for (Step step : body < matches.size() ? body(body) : topLevel()) {
        costs[body] += step.isCall() ? callCost : schedule.value(step.position());
      }
    }
  }

  /** The schedule that the matches refer to: the one given, unless it was rescheduled. */
  public Schedule schedule() {
    return schedule;
  }

  /** Where the op now at {@code position} stood in the schedule given. */
  public int originalPosition(int position) {
    return order[position];
  }

  public List<Match> matches() {
    return matches;
  }

  /**
   * The parts that resemble a layer and do not match it. Only {@link Outliner#layers} notes any.
   */
  public List<NearMiss> nearMisses() {
    return nearMisses;
  }

  /** The value of all ops. */
  public double total() {
    return schedule.windowValue(0, schedule.size());
  }

  /** The cost of the top level and of every body: what remains to be stored. */
  public double left() {
    double left = 0;
    for (double cost : costs) {
      left += cost;
    }
    return left;
  }

  /**
   * The cost of a match's body for each window but one, less a call for each window. The savings
   * add up to {@code total() - left()}.
   */
  public double saving(int match) {
    int count = matches.get(match).count();
    return (count - 1) * costs[match] - count * callCost;
  }

  /** What is stored for a match, with positions in its first window. */
  public List<Step> body(int match) {
    return steps(calls.get(match), matches.get(match).starts[0], matches.get(match).length);
  }

  /** What is stored outside every match. */
  public List<Step> topLevel() {
    return steps(calls.get(matches.size()), 0, schedule.size());
  }

  private List<Step> steps(List<Call> nested, int start, int length) {
    List<Step> steps = new ArrayList<>();
    int position = start;
    for (Call call : nested) {
      while (position < start + call.offset()) {
        steps.add(new Step(position++, -1));
      }
      steps.add(new Step(position, call.match()));
      position += matches.get(call.match()).length;
    }
    while (position < start + length) {
      steps.add(new Step(position++, -1));
    }
    return steps;
  }

  /**
   * Where a part of the graph differs from a match.
   *
   * @param match the index of the match
   * @param position of the op that differs, in its kind or its wiring
   * @param expected the position of the op in the match that it should equal
   */
  public record NearMiss(int match, int position, int expected) {}

  /** One op, or one call that stands for a window. */
  public static final class Step {
    private final int position;
    private final int match;

    private Step(int position, int match) {
      this.position = position;
      this.match = match;
    }

    /** The op's position, or the window's start. */
    public int position() {
      return position;
    }

    public boolean isCall() {
      return match >= 0;
    }

    /** The index of the match called, or -1 for an op. */
    public int match() {
      return match;
    }
  }
}
