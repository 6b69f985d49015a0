package io.quern.jobs.run;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Counters that ride along with one RDD while an action computes it for another purpose. Unlike an
 * accumulator's sum they are exact: a partition that runs twice counts once.
 */
public final class Tally implements Serializable {
  private static final long serialVersionUID = 1;

  @SuppressWarnings("ArrayRecordComponent") // The task writes to it after adding it.
  private record Share(int partition, long[] counters) implements Serializable {}

  private final CollectionAccumulator<Share> shares;
  private final int size;

  public Tally(JobContext context, int size) {
    this.shares = context.spark().sc().collectionAccumulator();
    this.size = size;
  }

  /** The running task's counters. Call it once a task, and add to them until the task ends. */
  public long[] inTask() {
    long[] counters = new long[size];
    shares.add(new Share(TaskContext.getPartitionId(), counters));
    return counters;
  }

  /** The sums over all partitions, on the driver after the action. */
  public long[] totals() {
    long[] totals = new long[size];
    Set<Integer> seen = new HashSet<>();
    for (Share share : shares.value()) {
      if (seen.add(share.partition())) {
        for (int i = 0; i < size; i++) {
          totals[i] += share.counters()[i];
        }
      }
    }
    return totals;
  }
}
