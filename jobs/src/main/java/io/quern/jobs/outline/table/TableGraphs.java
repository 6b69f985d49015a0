package io.quern.jobs.outline.table;

import io.quern.core.subgraph.InvalidScheduleException;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Schedule;
import io.quern.jobs.input.table.LookAlikes;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.outline.search.Finding;
import io.quern.jobs.outline.search.InvalidGraph;
import io.quern.jobs.outline.search.OpRow;
import io.quern.jobs.outline.search.SearchMemory;
import io.quern.jobs.outline.search.Searcher;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * Searches the graphs of an op table. One pass counts each graph's ops. A second shuffles the ops,
 * sorted by graph and position, so that a task builds one schedule at a time as they stream in.
 */
public final class TableGraphs {
  private static final long POSITION_MASK = (1L << OpColumns.POSITION_BITS) - 1;

  private TableGraphs() {}

  /** The graphs by rank: largest first. */
  private static final class Census implements Serializable {
    private static final long serialVersionUID = 1;

    final String[] names;
    final long[] sizes;
    final Map<String, Integer> ranks = new HashMap<>();

    Census(Map<String, Long> counts) {
      List<Map.Entry<String, Long>> graphs = new ArrayList<>(counts.entrySet());
      graphs.sort(
          Map.Entry.<String, Long>comparingByValue()
              .reversed()
              .thenComparing(Map.Entry.comparingByKey()));
      names = graphs.stream().map(Map.Entry::getKey).toArray(String[]::new);
      sizes = graphs.stream().mapToLong(Map.Entry::getValue).toArray();
      for (String name : names) {
        ranks.put(name, ranks.size());
      }
    }
  }

  private static final class ByRank extends Partitioner {
    private static final long serialVersionUID = 1;

    private final int tasks;

    ByRank(int tasks) {
      this.tasks = tasks;
    }

    @Override
    public int numPartitions() {
      return tasks;
    }

    @Override
    public int getPartition(Object key) {
      return rank((Long) key) % tasks;
    }
  }

  public static JavaRDD<Finding> search(
      JobContext context, Table given, boolean ordered, Searcher searcher) {
    OpColumns columns = new OpColumns(given, ordered);
    Table table = given.withText(List.of(given.column("graph"), given.column("kind")));
    context.phase("Counting ops");
    Census counted = count(columns.scanGraphs(table));
    LookAlikes.checkNames(context, List.of(counted.names), "graph name");
    Broadcast<Census> census = context.spark().broadcast(counted);
    boolean numbered = columns.hasPositions();
    return columns
        .scan(table)
        .mapToPair(row -> keyed(row, columns, census.value(), searcher.skipsInvalid()))
        .repartitionAndSortWithinPartitions(
            new ByRank(Searcher.taskCount(context, counted.names.length)))
        .mapPartitions(
            ops ->
                Tasks.until(
                    () ->
                        ops.hasNext()
                            ? searchNext(ops, census.value(), numbered, searcher)
                            : null));
  }

  private static Census count(JavaRDD<TableRow> rows) {
    Map<String, Long> counts = new HashMap<>();
    for (Map<String, Long> part : Tasks.collect(rows.mapPartitions(TableGraphs::countPart))) {
      part.forEach((graph, ops) -> counts.merge(graph, ops, Long::sum));
      Searcher.requireFewEnough(counts.size());
    }
    if (counts.isEmpty()) {
      throw JobFailure.badInput("The op table has no rows, so there is nothing to search.");
    }
    return new Census(counts);
  }

  private static Iterator<Map<String, Long>> countPart(Iterator<TableRow> rows) {
    Map<String, Long> counts = new HashMap<>();
    while (rows.hasNext()) {
      counts.merge(OpColumns.graph(rows.next()), 1L, Long::sum);
      Searcher.requireFewEnough(counts.size());
    }
    return List.of(counts).iterator();
  }

  private static Tuple2<Long, byte[]> keyed(
      TableRow row, OpColumns columns, Census census, boolean skipInvalid) {
    String graph = OpColumns.graph(row);
    Integer rank = census.ranks.get(graph);
    if (rank == null) {
      throw changed();
    }
    long key = (long) rank << OpColumns.POSITION_BITS;
    try {
      key += columns.position(row);
      return new Tuple2<>(key, columns.op(row).pack());
    } catch (InvalidGraph e) {
      // Finding a row's line may read the file, so it is done only once, to stop.
      if (!skipInvalid) {
        throw row.bad(
            "in graph %s, %s %s".formatted(Texts.quote(graph), e.reason(), Searcher.WAY_AROUND));
      }
      return new Tuple2<>(key, OpRow.unreadable(e.reason()).pack());
    }
  }

  private static Finding searchNext(
      Iterator<Tuple2<Long, byte[]>> ops, Census census, boolean numbered, Searcher searcher)
      throws IOException {
    GraphReader reader = new GraphReader(ops, census, numbered);
    Finding finding =
        searcher.attempt(
            reader.name,
            () -> SearchMemory.reserve(reader.name, reader.size, () -> reader.search(searcher)));
    reader.skipRest();
    return finding;
  }

  private static int rank(long key) {
    return (int) (key >>> OpColumns.POSITION_BITS);
  }

  private static JobFailure changed() {
    return JobFailure.disturbed("The op table changed while it was read. Run the job again.");
  }

  /** Takes the next graph's ops from a task's sorted stream. */
  private static final class GraphReader {
    private final Iterator<Tuple2<Long, byte[]>> ops;
    private final Tuple2<Long, byte[]> first;
    private final int rank;
    private final String name;
    private final long size;
    private final boolean numbered;
    private long taken;
    private long lastPosition = -1;

    GraphReader(Iterator<Tuple2<Long, byte[]>> ops, Census census, boolean numbered) {
      this.ops = ops;
      this.numbered = numbered;
      first = ops.next();
      rank = rank(first._1());
      name = census.names[rank];
      size = census.sizes[rank];
    }

    Finding search(Searcher searcher) {
      Outline outline = searcher.search(read());
      Finding finding = searcher.describe(name, rank, () -> outline, searcher.names(outline));
      return hasGaps() ? finding.noting(Finding.Note.RENUMBERED) : finding;
    }

    private boolean hasGaps() {
      return numbered && lastPosition != size - 1;
    }

    private Schedule read() {
      Schedule.Builder builder = Schedule.builder();
      try {
        boolean sequences = false;
        while (taken < size) {
          Tuple2<Long, byte[]> next = take();
          long position = next._1() & POSITION_MASK;
          OpRow op = OpRow.unpack(next._2());
          if (!op.fault().isEmpty()) {
            throw new InvalidGraph("Op " + (taken - 1) + ": " + op.fault());
          } else if (position == lastPosition) {
            throw new InvalidGraph(
                "Two ops have the position " + position + ". Give each its own.");
          }
          op.addTo(builder);
          sequences |= !op.sequence().isEmpty();
          lastPosition = position;
        }
        if (sequences && hasGaps()) {
          throw new InvalidGraph(
              "It has sequences, so its positions must run from 0 without a gap.");
        }
        return builder.build();
      } catch (InvalidScheduleException e) {
        throw new InvalidGraph(String.valueOf(e.getMessage()));
      }
    }

    void skipRest() {
      while (taken < size) {
        take();
      }
    }

    private Tuple2<Long, byte[]> take() {
      if (taken++ == 0) {
        return first;
      }
      Tuple2<Long, byte[]> next = ops.hasNext() ? ops.next() : null;
      if (next == null || rank(next._1()) != rank) {
        throw changed();
      }
      return next;
    }
  }
}
