package io.quern.core.subgraph;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded graphs full of near repeats: motifs of motifs, with a few edges and exports changed. */
final class RandomGraphs {
  private static final float[] VALUES = {0, 0.1f, 1, 1, 2, 10, 10, 40};

  // An input reads the op that many places back, or is one of these.
  private static final int OWN_WEIGHT = 0;
  private static final int SHARED = -1;
  private static final int EMPTY = -2;

  private record Step(String kind, float value, List<Integer> reads, int outputs) {}

  private RandomGraphs() {}

  static List<Op> ops(Random random, int size, boolean sequences) {
    List<Step> steps = steps(random, size);
    double noise = random.nextInt(3) * 0.03;
    List<Op> ops = new ArrayList<>();
    for (int at = 0; at < size; at++) {
      Step step = steps.get(at);
      List<String> inputs = new ArrayList<>();
      for (int read : random.nextDouble() < noise ? reads(random) : step.reads) {
        inputs.add(input(steps, at, inputs.size(), read));
      }
      List<String> outputs = List.of("a" + at, "b" + at).subList(0, step.outputs);
      boolean exports = at == size - 1 || random.nextDouble() < noise;
      List<Integer> sequence =
          sequences && random.nextInt(8) == 0
              ? List.of(
                  Math.max(0, at - random.nextInt(3)), Math.min(size, at + 1 + random.nextInt(3)))
              : List.of();
      ops.add(
          new Op(
              step.kind,
              step.value,
              inputs,
              outputs,
              exports ? List.of("a" + at) : List.of(),
              sequence));
    }
    return ops;
  }

  private static String input(List<Step> steps, int at, int slot, int read) {
    if (read == EMPTY || read == SHARED) {
      return read == EMPTY ? "" : "shared";
    }
    if (read == OWN_WEIGHT || read > at) {
      return "w" + at + "_" + slot;
    }
    return (slot == 1 && steps.get(at - read).outputs == 2 ? "b" : "a") + (at - read);
  }

  private static List<Step> steps(Random random, int size) {
    List<List<Step>> motifs = new ArrayList<>();
    for (int kind = random.nextInt(5); kind >= 0; kind--) {
      float value = VALUES[random.nextInt(VALUES.length)];
      motifs.add(List.of(new Step("K" + kind, value, reads(random), 1 + random.nextInt(5) / 4)));
    }
    List<Step> steps = new ArrayList<>();
    while (steps.size() < size) {
      List<Step> motif = new ArrayList<>(motifs.get(random.nextInt(motifs.size())));
      if (random.nextInt(3) == 0) {
        motif.addAll(motifs.get(random.nextInt(motifs.size())));
        motifs.add(motif);
      }
      for (int copies = 1 + random.nextInt(3); copies > 0; copies--) {
        steps.addAll(motif);
      }
    }
    return steps;
  }

  private static List<Integer> reads(Random random) {
    return random.nextInt(3) == 0
        ? List.of(1)
        : random.ints(random.nextInt(4), EMPTY, 4).boxed().toList();
  }
}
