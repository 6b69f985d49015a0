package io.quern.core.subgraph;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** An op as tests write it. The sequence is empty, or holds its two ends. */
record Op(
    String kind,
    float value,
    List<String> inputs,
    List<String> outputs,
    List<String> exported,
    List<Integer> sequence) {

  static Schedule schedule(List<Op> ops) {
    Schedule.Builder builder = Schedule.builder();
    for (Op op : ops) {
      builder.add(op.kind, op.value, op.inputs, op.outputs);
      op.exported.forEach(builder::export);
      if (!op.sequence.isEmpty()) {
        builder.sequence(op.sequence.get(0), op.sequence.get(1));
      }
    }
    return builder.build();
  }

  /** One op of value 10 a letter, each feeding the next. */
  static List<Op> chain(String kinds) {
    List<Op> ops = new ArrayList<>();
    for (int at = 0; at < kinds.length(); at++) {
      List<String> outputs = List.of("t" + (at + 1));
      List<String> exported = at + 1 == kinds.length() ? outputs : List.of();
      ops.add(new Op("" + kinds.charAt(at), 10, List.of("t" + at), outputs, exported, List.of()));
    }
    return ops;
  }

  /** A random order that still puts producers first. */
  static List<Op> shuffled(List<Op> ops, Random random) {
    Set<String> unmade = new HashSet<>();
    ops.forEach(op -> unmade.addAll(op.outputs));
    unmade.remove("");
    List<Op> waiting = new ArrayList<>(ops);
    List<Op> order = new ArrayList<>();
    while (!waiting.isEmpty()) {
      int pick = random.nextInt(waiting.size());
      if (waiting.get(pick).inputs.stream().noneMatch(unmade::contains)) {
        waiting.get(pick).outputs.forEach(unmade::remove);
        order.add(waiting.remove(pick));
      }
    }
    return order;
  }
}
