package io.quern.core.subgraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private final Schedule.Builder builder =
      Schedule.builder().add("A", 1, List.of("x", "late"), List.of("a"));

  @Test
  void givesBackItsOpsWithEmptySlotsInPlace() {
    Schedule schedule =
        builder.add("B", 2, List.of("", "a", ""), List.of("b", "", "c")).export("c").build();
    assertThat(schedule.size()).isEqualTo(2);
    assertThat(schedule.kind(1)).isEqualTo("B");
    assertThat(schedule.value(1)).isEqualTo(2);
    assertThat(schedule.inputs(1)).containsExactly("", "a");
    assertThat(schedule.outputs(1)).containsExactly("b", "", "c");
    assertThat(schedule.exported(1)).containsExactly("c");
  }

  @Test
  void refusesAnOpBeforeItsProducer() {
    builder.add("B", 1, List.of("x"), List.of("late"));
    assertRefused(builder::build, "Op 0 (A) reads 'late' before op 1 makes it");
  }

  @Test
  void refusesACycle() {
    builder.add("B", 1, List.of("a"), List.of("b")).add("C", 1, List.of("b"), List.of("late"));
    assertRefused(
        builder::build, "Op 0 (A) reads 'late', which op 2 makes from its output: a cycle");
  }

  @Test
  void refusesAnOpThatReadsItsOwnOutput() {
    builder.add("B", 1, List.of("b"), List.of("b"));
    assertRefused(builder::build, "Op 1 (B) reads 'b', which op 1 makes from its output: a cycle");
  }

  @Test
  void refusesATensorMadeTwice() {
    assertRefused(
        () -> builder.add("B", 1, List.of(), List.of("a")), "Op 1 (B) makes 'a', which op 0");
  }

  @Test
  void refusesBadValues() {
    assertRefused(
        () -> builder.add("A", 2, List.of(), List.of()), "Op 1 (A) has the value 2.0, but op 0");
    for (float value : new float[] {-1, Float.NaN, Float.POSITIVE_INFINITY}) {
      assertRefused(() -> builder.add("B", value, List.of(), List.of()), "finite and at least 0");
    }
  }

  @Test
  void refusesAnExportThatTheOpDoesNotMake() {
    assertRefused(() -> builder.export("x"), "Op 0 (A) exports 'x'");
    assertRefused(() -> builder.export("unknown"), "Op 0 (A) exports 'unknown'");
  }

  @Test
  void refusesSequencesThatMissTheOpOrTheGraph() {
    assertRefused(() -> builder.sequence(1, 3), "outside its own sequence [1, 3)");
    assertRefused(() -> builder.sequence(0, 2).build(), "ends at 2, but the graph has 1 ops");
    assertRefused(() -> builder.sequence(0, 2), "two sequences");
  }

  private static void assertRefused(ThrowingCallable action, String message) {
    assertThatThrownBy(action)
        .isInstanceOf(InvalidScheduleException.class)
        .hasMessageContaining(message);
  }
}
