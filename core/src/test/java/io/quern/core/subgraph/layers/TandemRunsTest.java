package io.quern.core.subgraph.layers;

import static org.assertj.core.api.Assertions.assertThat;

import io.quern.core.subgraph.layers.TandemRuns.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TandemRunsTest {
  @Test
  void findsTheRunsThatAPlainScanFinds() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int[] kinds = random.ints(1 + random.nextInt(120), 0, 1 + random.nextInt(3)).toArray();
      Chains chains = new Chains(new Dataflow(new Line(kinds), kinds.length + 1));
      assertThat(TandemRuns.of(chains)).as("seed " + seed).isEqualTo(plainRuns(chains));
    }
  }

  private static List<Run> plainRuns(Chains chains) {
    List<Run> runs = new ArrayList<>();
    for (int period = 1; period < chains.size(); period++) {
      for (int from = 0; from + period < chains.size(); from++) {
        int to = from + period;
        while (to < chains.size() && chains.token(to) == chains.token(to - period)) {
          to++;
        }
        Run run = new Run(from, to, period);
        if (run.length() >= 2 * period
            && runs.stream()
                .noneMatch(known -> known.from() == run.from() && known.to() == run.to())) {
          runs.add(run);
        }
        from = to - period;
      }
    }
    return runs;
  }

  /** Ops that each feed the next. */
  private static final class Line implements Dataflow.Source {
    private final int[] kinds;

    Line(int[] kinds) {
      this.kinds = kinds;
    }

    @Override
    public int size() {
      return kinds.length;
    }

    @Override
    public int kind(int op) {
      return kinds[op];
    }

    @Override
    public float value(int op) {
      return 1;
    }

    @Override
    public Dataflow.Role role(int op) {
      return Dataflow.Role.COMPUTES;
    }

    @Override
    public String module(int op) {
      return "";
    }

    @Override
    public void slots(int op, Dataflow.Slots slots) {
      slots.input(0, op, /* isWeight= */ false);
      slots.output(0, op + 1);
    }
  }
}
