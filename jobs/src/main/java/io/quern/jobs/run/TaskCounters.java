package io.quern.jobs.run;

import java.io.IOException;
import java.io.Serializable;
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

  /** The driver holds one for each partition, so it lists only the counters that are not 0. */
  @SuppressWarnings("ArrayRecordComponent") // It is only carried to the driver.
  private record Share(int partition, byte[] gapsAndCounts) implements Serializable {
    static Share of(int partition, long[] counters) {
      Varints.Writer packed = new Varints.Writer();
      int last = 0;
      for (int at = 0; at < counters.length; at++) {
        if (counters[at] != 0) {
          packed.number(at - last).number(counters[at]);
          last = at;
        }
      }
      return new Share(partition, packed.take());
    }

    void addTo(long[] totals) {
      Varints.Reader packed = new Varints.Reader(gapsAndCounts);
      for (int at = 0; packed.hasMore(); ) {
        at += packed.integer();
        totals[at] += packed.number();
      }
    }
  }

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
                    shares.add(Share.of(index, counters));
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
    Map<Integer, Share> finished = finished();
    int[] others =
        IntStream.range(0, rdd.getNumPartitions())
            .filter(index -> !finished.containsKey(index))
            .toArray();
    if (others.length > 0) {
      rdd.filter(result -> false).collectPartitions(others);
    }
    long[] totals = new long[size];
    finished().values().forEach(share -> share.addTo(totals));
    return totals;
  }

  private Map<Integer, Share> finished() {
    Map<Integer, Share> byPartition = new HashMap<>();
    shares.value().forEach(share -> byPartition.put(share.partition(), share));
    return byPartition;
  }
}
