package io.quern.jobs.split.aggregate;

import io.quern.jobs.input.table.LookAlikes;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.labels.LabelNotes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/** The one shuffle: rows are summed by group on the executors, and the sums come to the driver. */
public final class Aggregation {
  /**
   * A unit's id, its place in every array of the job and the kernel, and room for those to grow.
   */
  private static final int DRIVER_BYTES_A_UNIT = 200;

  /**
   * A packed label takes one or two bytes. It becomes ints in the kernel's sets, counts and lists.
   */
  private static final int DRIVER_BYTES_A_BYTE = 14;

  /** Well under {@code spark.driver.maxResultSize}, which is 1 GB unless it is set. */
  private static final long FETCH_BYTES = 256L << 20;

  /** A compressed file is one task however large it is, and its sums should still be divided. */
  private static final int FEW_REDUCERS_A_CORE = 4;

  /** For input that keeps every core busy. Small reducers keep their tables in the CPU's cache. */
  private static final int MANY_REDUCERS_A_CORE = 24;

  private Aggregation() {}

  public static GroupTotals run(JobContext context, Table table, RowShape shape) {
    context.phase("Counting labels by group");
    JavaRDD<byte[]> sums =
        sums(table, shape, context.parallelism()).persist(StorageLevel.MEMORY_AND_DISK());
    try {
      int reducers = sums.getNumPartitions() - 1;
      List<long[]> sizes =
          sums.mapPartitionsWithIndex(
                  (index, packets) -> {
                    byte[] packet = packets.next();
                    return List.of(
                            new long[] {
                              packet.length,
                              index == reducers ? 0 : UnitCodec.Header.of(packet).units()
                            })
                        .iterator();
                  },
                  false)
              .collect();
      long units = sizes.stream().mapToLong(size -> size[1]).sum();
      long bytes = sizes.stream().mapToLong(size -> size[0]).sum();
      if (units == 0) {
        throw JobFailure.badInput("The input has no rows.");
      }
      Memory.requireOnDriver(
          units * shape.roles().ids().size() * DRIVER_BYTES_A_UNIT + bytes * DRIVER_BYTES_A_BYTE,
          "the labels of " + Texts.count(units, "group"),
          shape.roles().byRowNumber() ? "Without --group, each row is a group." : "");
      List<byte[]> packets = fetch(sums, sizes);
      LabelNotes notes = new LabelNotes();
      notes.addPacked(packets.remove(reducers));
      notes.checkForms(shape.labels().cells, form -> shape.labels().find(table, form));
      GroupTotals found = new GroupTotals(shape, packets, Math.toIntExact(units), notes);
      notes.checkLabels(context, found.labels());
      LookAlikes.checkNames(context, found.labels(), "label");
      return found;
    } finally {
      sums.unpersist(false);
    }
  }

  /** A packet for each reducer, and then one of the merged notes. */
  private static JavaRDD<byte[]> sums(Table table, RowShape shape, int cores) {
    var rows = shape.scan(table);
    int tasks = rows.getNumPartitions();
    int reducers =
        Math.max(tasks, cores * (tasks > cores ? MANY_REDUCERS_A_CORE : FEW_REDUCERS_A_CORE));
    return rows.mapPartitionsToPair(part -> Tasks.until(new RowPacker(shape, part, reducers)::next))
        .partitionBy(new HashPartitioner(reducers + 1))
        .mapPartitionsWithIndex(
            (index, blocks) ->
                List.of(index == reducers ? mergeNotes(blocks) : sum(shape, blocks)).iterator(),
            false);
  }

  private static byte[] sum(RowShape shape, Iterator<Tuple2<Integer, byte[]>> blocks) {
    GroupSummer sums = new GroupSummer(shape);
    blocks.forEachRemaining(block -> sums.add(block._2()));
    return sums.pack();
  }

  private static byte[] mergeNotes(Iterator<Tuple2<Integer, byte[]>> blocks) {
    LabelNotes notes = new LabelNotes();
    blocks.forEachRemaining(block -> notes.addPacked(block._2()));
    return notes.pack();
  }

  private static List<byte[]> fetch(JavaRDD<byte[]> sums, List<long[]> sizes) {
    List<byte[]> packets = new ArrayList<>();
    while (packets.size() < sizes.size()) {
      int end = packets.size() + 1;
      for (long bytes = sizes.get(end - 1)[0];
          end < sizes.size() && bytes + sizes.get(end)[0] <= FETCH_BYTES;
          end++) {
        bytes += sizes.get(end)[0];
      }
      Arrays.stream(sums.collectPartitions(IntStream.range(packets.size(), end).toArray()))
          .forEach(packets::addAll);
    }
    return packets;
  }
}
