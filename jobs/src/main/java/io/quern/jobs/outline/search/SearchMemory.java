package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Schedule;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;

/** Shares an executor's heap among its tasks: graphs too large to fit side by side take turns. */
public final class SearchMemory {
  /** The peak for {@code best} on a transformer's ops, names included. */
  private static final int BYTES_PER_OP = 550;

  private SearchMemory() {}

  /**
   * Too small a heap is no fault of the graph's, so it stops the run even where graphs are skipped.
   */
  public static <T> T reserve(String graph, long ops, IOSupplier<T> search) throws IOException {
    if (ops > Schedule.MAX_OPS) {
      throw new InvalidGraph(
          "It has %s, and the limit is %s. Split the graph."
              .formatted(Texts.count(ops, "op"), Texts.count(Schedule.MAX_OPS, "op")));
    }
    long bytes = ops * BYTES_PER_OP;
    if (bytes > Memory.available()) {
      throw JobFailure.badInput(
          ("Searching the %s of graph %s needs a heap of %d MiB, and %d are usable. Raise"
                  + " --executor-memory, or --driver-memory in local mode.")
              .formatted(
                  Texts.count(ops, "op"),
                  Texts.quote(graph),
                  Memory.heapMibFor(bytes),
                  Memory.heapMib()));
    }
    return Memory.inTurn(bytes, search);
  }
}
