package io.quern.jobs.run;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Counters that ride along with an RDD while an action computes it for another purpose. Unlike an
 * accumulator's sum they are exact: a partition that runs twice counts once, and one that was read
 * in part does not count.
 *
 * @param <T> the elements of the RDD
 */
public final class TaskCounters<T> {
  /** Turns a partition into its results, and adds to the counters until the last is taken. */
  public interface Counting<I, O> extends Serializable {
    Iterator<O> apply(Iterator<I> partition, long[] counters) throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is only carried to the driver.
  private record Share(int partition, long[] counters) implements Serializable {}

  private final CollectionAccumulator<Share> shares;
  private final JavaRDD<T> rdd;
  private final int size;

  private TaskCounters(CollectionAccumulator<Share> shares, JavaRDD<T> rdd, int size) {
    this.shares = shares;
    this.rdd = rdd;
    this.size = size;
  }

  public static <I, O> TaskCounters<O> over(JavaRDD<I> input, int size, Counting<I, O> work) {
    CollectionAccumulator<Share> shares = input.context().collectionAccumulator();
    JavaRDD<O> counted =
        input.mapPartitionsWithIndex(
            (index, partition) -> {
              long[] counters = new long[size];
              Iterator<O> results = work.apply(partition, counters);
              return Tasks.until(
                  () -> {
                    if (results.hasNext()) {
                      return results.next();
                    }
                    shares.add(new Share(index, counters));
                    return null;
                  });
            },
            false);
    return new TaskCounters<>(shares, counted, size);
  }

  public JavaRDD<T> rdd() {
    return rdd;
  }

  /** The sums over all partitions. It computes those that no action has read to their end. */
  public long[] totals() {
    Map<Integer, long[]> finished = finished();
    int[] others =
        IntStream.range(0, rdd.getNumPartitions())
            .filter(index -> !finished.containsKey(index))
            .toArray();
    if (others.length > 0) {
      rdd.filter(result -> false).collectPartitions(others);
    }
    long[] totals = new long[size];
    finished().values().forEach(share -> Arrays.setAll(totals, i -> totals[i] + share[i]));
    return totals;
  }

  private Map<Integer, long[]> finished() {
    Map<Integer, long[]> byPartition = new HashMap<>();
    shares.value().forEach(share -> byPartition.put(share.partition(), share.counters()));
    return byPartition;
  }
}
