package io.quern.jobs.outline.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quern.jobs.run.JobFailure;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The sizes here suit the tests' heap of 2 GB. */
class SearchMemoryTest {
  @Test
  void refusesAGraphPastTheLimitOrTheHeapBeforeBuildingIt() {
    assertThatThrownBy(() -> SearchMemory.reserve("g", 10_000_001, () -> "built"))
        .isInstanceOf(InvalidGraph.class)
        .hasMessageContaining("the limit is 10,000,000 ops");
    assertThatThrownBy(() -> SearchMemory.reserve("g", 9_000_000, () -> "built"))
        .isInstanceOf(JobFailure.class)
        .hasMessageContaining("--executor-memory");
  }

  @Test
  void graphsThatDoNotFitTogetherTakeTurns() throws Exception {
    FutureTask<String> second =
        new FutureTask<>(() -> SearchMemory.reserve("second", 2_000_000, () -> "searched"));
    Thread thread = new Thread(second);
    boolean ranBeside =
        SearchMemory.reserve(
            "first",
            2_000_000,
            () -> {
              thread.start();
              while (thread.getState() != Thread.State.WAITING && !second.isDone()) {
                Thread.onSpinWait();
              }
              return second.isDone();
            });
    assertThat(ranBeside).isFalse();
    assertThat(second.get()).isEqualTo("searched");
  }
}
