package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outline.NearMiss;
import io.quern.core.subgraph.Outline.Step;
import io.quern.core.subgraph.Schedule;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * A graph told as its layers, for the report: what runs in which order, and what almost matched.
 *
 * @param complete whether all parts are listed
 */
public record LayerListing(List<Part> parts, boolean complete, List<Miss> misses)
    implements Serializable {
  private static final int MOST_PARTS = 100;
  private static final int MOST_MISSES = 20;

  /**
   * Calls of one block in a row, or the ops between such runs.
   *
   * @param block "" for ops that stay in line
   * @param where the body and the modules, as far as they are known
   */
  public record Part(int start, String block, int calls, int ops, String where)
      implements Serializable {}

  /** An op at which a part of the graph departs from a block, and how. */
  public record Miss(String block, int position, String op, String difference)
      implements Serializable {}

  static LayerListing of(GraphSource graph, BlockNames names) {
    List<List<Step>> runs = runs(graph);
    return new LayerListing(
        runs.stream().limit(MOST_PARTS).map(run -> part(graph, names, run)).toList(),
        runs.size() <= MOST_PARTS,
        graph.outline().nearMisses().stream()
            .limit(MOST_MISSES)
            .map(miss -> miss(graph, names, miss))
            .toList());
  }

  /** Weights may stand between the calls of one run. */
  private static List<List<Step>> runs(GraphSource graph) {
    List<List<Step>> runs = new ArrayList<>();
    Step last = null;
    for (Step step : graph.outline().topLevel()) {
      if (step.isCall() || !graph.isConstant(step.position())) {
        if (last == null
            || last.match() != step.match()
            || !graph.body(last.position()).equals(graph.body(step.position()))) {
          runs.add(new ArrayList<>());
        }
        runs.get(runs.size() - 1).add(step);
        last = step;
      }
    }
    return runs;
  }

  private static Part part(GraphSource graph, BlockNames names, List<Step> run) {
    Step first = run.get(0);
    List<String> modules =
        run.stream()
            .map(
                step ->
                    step.isCall()
                        ? names.windowModule(step.match(), step.position())
                        : graph.outline().schedule().module(step.position()))
            .filter(module -> !module.isEmpty())
            .toList();
    String where = graph.body(first.position());
    if (!modules.isEmpty()) {
      String from = modules.get(0);
      String to = modules.get(modules.size() - 1);
      where += (where.isEmpty() ? "" : ": ") + (from.equals(to) ? from : from + " to " + to);
    }
    if (!first.isCall()) {
      return new Part(first.position(), "", 0, run.size(), where);
    }
    int length = graph.outline().matches().get(first.match()).length();
    return new Part(
        first.position(), names.name(first.match()), run.size(), run.size() * length, where);
  }

  private static Miss miss(GraphSource graph, BlockNames names, NearMiss miss) {
    return new Miss(
        names.name(miss.match()),
        miss.position(),
        graph.opName(miss.position()),
        difference(graph.outline(), miss));
  }

  private static String difference(Outline outline, NearMiss miss) {
    Schedule schedule = outline.schedule();
    String found = schedule.kind(miss.position());
    String expected = schedule.kind(miss.expected());
    String type = BlockNames.opType(found);
    if (!type.equals(BlockNames.opType(expected))) {
      return "It is %s, where the block has %s.".formatted(type, BlockNames.opType(expected));
    } else if (!found.equals(expected)) {
      return "This %s has %s, where the block's has %s."
          .formatted(type, attributesOnlyIn(found, expected), attributesOnlyIn(expected, found));
    }
    String slots = slots(schedule, miss.position());
    return slots.equals(slots(schedule, miss.expected()))
        ? "This %s takes an input from another op than the block's does.".formatted(type)
        : "This %s has %s, where the block's has %s."
            .formatted(type, slots, slots(schedule, miss.expected()));
  }

  private static String attributesOnlyIn(String kind, String other) {
    List<String> own = new ArrayList<>(List.of(kind.split("\\|", -1)));
    own.removeAll(List.of(other.split("\\|", -1)));
    return own.isEmpty() ? "no such attribute" : String.join(" and ", own);
  }

  private static String slots(Schedule schedule, int position) {
    return Texts.count(filled(schedule.inputs(position)), "input")
        + " and "
        + Texts.count(filled(schedule.outputs(position)), "output");
  }

  private static long filled(List<String> tensors) {
    return tensors.stream().filter(name -> !name.isEmpty()).count();
  }
}
