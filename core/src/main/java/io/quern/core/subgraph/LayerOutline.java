package io.quern.core.subgraph;

import io.quern.core.subgraph.Outline.NearMiss;
import io.quern.core.subgraph.Outline.Step;
import io.quern.core.subgraph.Validator.Call;
import io.quern.core.subgraph.layers.Dataflow;
import io.quern.core.subgraph.layers.Dataflow.Role;
import io.quern.core.subgraph.layers.Layer;
import io.quern.core.subgraph.layers.LayerOrder;
import io.quern.core.subgraph.layers.LayerSearch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Puts a schedule to {@link LayerSearch}, and makes an outline of the layers and their insides. */
final class LayerOutline {
  private static final Map<String, Role> ROLES =
      Map.of(
          "Shape", Role.MEASURES,
          "Size", Role.MEASURES,
          "Cast", Role.CONVERTS,
          "Identity", Role.ALIASES,
          "ConstantOfShape", Role.ALIASES);

  /** A block inside a layer that gives back more than this is a slice of several things. */
  private static final int MOST_INNER_OUTPUTS = 2;

  private LayerOutline() {}

  /** The layers come first, in the order that they run, and then the repeats inside each. */
  static Outline search(Schedule schedule, double callCost, int depth) {
    LayerOrder found =
        LayerSearch.run(new Dataflow(new Ops(schedule), schedule.tensorCount()), callCost);
    int[] order = found.order();
    int[] positions = inverse(order);
    List<Layer> layers = new ArrayList<>(found.layers());
    layers.sort((one, other) -> starts(one, positions)[0] - starts(other, positions)[0]);
    List<Match> matches = new ArrayList<>();
    layers.forEach(layer -> matches.add(new Match(layer.rows().size(), starts(layer, positions))));
    if (depth > 1) {
      Schedule flat = schedule.reordered(order);
      for (Match layer : List.copyOf(matches)) {
        Outline inside = searchInside(flat, layer, callCost);
        reorderWindows(order, layer, inside);
        matches.addAll(innerMatches(layer, inside, depth - 1));
      }
    }
    return new Outline(
        schedule.reordered(order),
        order,
        matches,
        callCost,
        Validator.Likeness.WITHIN,
        nearMisses(layers, inverse(order)));
  }

  private static Outline searchInside(Schedule schedule, Match layer, double callCost) {
    int start = layer.starts[0];
    List<Signature.Slot> outputs =
        Signature.of(schedule.wiring, layer.starts, layer.length).outputs();
    Schedule.Builder body = Schedule.builder();
    int next = 0;
    for (int offset = 0; offset < layer.length; offset++) {
      body.copy(schedule, start + offset);
      for (; next < outputs.size() && outputs.get(next).offset() == offset; next++) {
        body.export(schedule.outputs(start + offset).get(outputs.get(next).index()));
      }
    }
    return Outliner.best().withCallCost(callCost).withRescheduling().search(body.build());
  }

  private static void reorderWindows(int[] order, Match layer, Outline inside) {
    for (int start : layer.starts) {
      int[] before = Arrays.copyOfRange(order, start, start + layer.length);
      for (int offset = 0; offset < layer.length; offset++) {
        order[start + offset] = before[inside.originalPosition(offset)];
      }
    }
  }

  /**
   * The outermost levels of the blocks in one window, repeated in all. The windows of a block must
   * hold the same, so its deepest one decides whether they are opened.
   */
  private static List<Match> innerMatches(Match layer, Outline inside, int levels) {
    List<Match> found = inside.matches();
    List<SortedSet<Integer>> offsets = new ArrayList<>();
    found.forEach(unused -> offsets.add(new TreeSet<>()));
    int[] depths = new int[found.size()];
    outermostBlocks(inside, inside.topLevel(), 0)
        .forEach(call -> offsets.get(call.match()).add(call.offset()));
    for (int outer : outerFirst(found)) {
      if (depths[outer] + 1 < levels && !offsets.get(outer).isEmpty()) {
        for (Call call : outermostBlocks(inside, inside.body(outer), -found.get(outer).starts[0])) {
          depths[call.match()] = Math.max(depths[call.match()], depths[outer] + 1);
          offsets.get(outer).forEach(at -> offsets.get(call.match()).add(at + call.offset()));
        }
      }
    }
    List<Match> matches = new ArrayList<>();
    for (int index = 0; index < found.size(); index++) {
      SortedSet<Integer> own = offsets.get(index);
      if (own.size() > 1) {
        int[] starts =
            Arrays.stream(layer.starts)
                .flatMap(start -> own.stream().mapToInt(offset -> start + offset))
                .toArray();
        matches.add(new Match(found.get(index).length, starts));
      }
    }
    return matches;
  }

  private static List<Integer> outerFirst(List<Match> matches) {
    return IntStream.range(0, matches.size())
        .boxed()
        .sorted(Comparator.comparingInt(index -> -matches.get(index).length))
        .toList();
  }

  /** Looks through the calls that are no blocks. Offsets are the positions plus the shift. */
  private static List<Call> outermostBlocks(Outline inside, List<Step> steps, int shift) {
    List<Call> calls = new ArrayList<>();
    for (Step step : steps) {
      int offset = step.position() + shift;
      if (step.isCall() && isBlock(inside, step.match())) {
        calls.add(new Call(offset, step.match()));
      } else if (step.isCall()) {
        int first = inside.matches().get(step.match()).starts[0];
        calls.addAll(outermostBlocks(inside, inside.body(step.match()), offset - first));
      }
    }
    return calls;
  }

  private static boolean isBlock(Outline inside, int index) {
    Match match = inside.matches().get(index);
    long computing =
        IntStream.range(match.starts[0], match.starts[0] + match.length)
            .filter(position -> !inside.schedule().inputs(position).isEmpty())
            .count();
    return computing > 1 && Signature.of(inside, index).outputs().size() <= MOST_INNER_OUTPUTS;
  }

  private static List<NearMiss> nearMisses(List<Layer> layers, int[] positions) {
    List<NearMiss> misses = new ArrayList<>();
    for (int index = 0; index < layers.size(); index++) {
      for (Layer.Miss miss : layers.get(index).misses()) {
        misses.add(new NearMiss(index, positions[miss.op()], positions[miss.expected()]));
      }
    }
    misses.sort((one, other) -> one.position() - other.position());
    return misses;
  }

  private static int[] starts(Layer layer, int[] positions) {
    return Arrays.stream(layer.rows().get(0)).map(op -> positions[op]).sorted().toArray();
  }

  private static int[] inverse(int[] order) {
    int[] positions = new int[order.length];
    for (int position = 0; position < order.length; position++) {
      positions[order[position]] = position;
    }
    return positions;
  }

  private static final class Ops implements Dataflow.Source {
    private final Schedule schedule;
    private final Role[] rolesByKind;

    Ops(Schedule schedule) {
      this.schedule = schedule;
      rolesByKind = new Role[Arrays.stream(schedule.kinds).max().orElse(0) + 1];
    }

    @Override
    public int size() {
      return schedule.size();
    }

    @Override
    public int kind(int op) {
      return schedule.kinds[op];
    }

    @Override
    public float value(int op) {
      return schedule.value(op);
    }

    @Override
    public Role role(int op) {
      if (rolesByKind[kind(op)] == null) {
        String type = schedule.kind(op).split("\\|", 2)[0];
        rolesByKind[kind(op)] = ROLES.getOrDefault(type, Role.COMPUTES);
      }
      return rolesByKind[kind(op)];
    }

    @Override
    public String module(int op) {
      return schedule.module(op);
    }

    @Override
    public void slots(int op, Dataflow.Slots slots) {
      Wiring wiring = schedule.wiring;
      for (int touch = wiring.first(op); touch < wiring.first(op + 1); touch++) {
        int tensor = wiring.tensor(touch);
        if (wiring.isWrite(touch)) {
          slots.output(wiring.slot(touch), tensor);
        } else {
          slots.input(wiring.slot(touch), tensor, schedule.isWeight(tensor));
        }
      }
    }
  }
}
