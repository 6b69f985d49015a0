package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.outline.Finding.Figures;
import io.quern.jobs.outline.Finding.Note;
import io.quern.jobs.outline.Finding.Summary;
import io.quern.jobs.run.JobContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The searched graphs. Their matches stay cached on the executors while this is in use. */
@PublicApi
public final class OutlineResult {
  /** Files of about 100 MB for {@code ops}; those of {@code matches} are far smaller. */
  private static final long OPS_PER_FILE = 5_000_000;

  private final JobContext context;
  private final OutlineOptions options;
  private final JavaRDD<Finding> findings;

  /** By name, so that sums do not depend on the partitioning. */
  private final List<Summary> summaries;

  OutlineResult(
      JobContext context,
      OutlineOptions options,
      JavaRDD<Finding> findings,
      List<Summary> summaries) {
    this.context = context;
    this.options = options;
    this.findings = findings;
    this.summaries = summaries.stream().sorted(Comparator.comparing(Summary::graph)).toList();
  }

  /** The table {@code matches}: graph, match, length, starts, saving, name. */
  public Dataset<Row> matches() {
    return context.sql().createDataFrame(matchRows(), OutlineTables.MATCHES);
  }

  /** The table {@code graphs}: graph, ops, total, left, matches, stored. */
  public Dataset<Row> graphs() {
    return context.sql().createDataFrame(graphRows(), OutlineTables.GRAPHS);
  }

  /** The table {@code ops}, in the order that the matches refer to. Empty without rescheduling. */
  public Dataset<Row> ops() {
    return context.sql().createDataFrame(opRows(), OutlineTables.OPS);
  }

  /** The table {@code skipped}: graph, reason. */
  public Dataset<Row> skipped() {
    return context.sql().createDataFrame(skippedRows(), OutlineTables.SKIPPED);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("graphs", searched().size());
    summary.put("ops", sum(Figures::ops));
    summary.put("matches", sum(Figures::matches));
    summary.put("stored", sum(Figures::stored));
    summary.put("total", total());
    summary.put("left", left());
    if (options.reschedule) {
      summary.put("rescheduled_graphs", noted(Note.RESCHEDULED).size());
    }
    if (options.skipInvalid) {
      summary.put("skipped_graphs", skippedGraphs().size());
    }
    return Collections.unmodifiableMap(summary);
  }

  public List<String> warnings() {
    return context.warnings();
  }

  List<Summary> searched() {
    return summaries.stream().filter(summary -> !summary.skipped()).toList();
  }

  List<Summary> skippedGraphs() {
    return summaries.stream().filter(Summary::skipped).toList();
  }

  List<String> noted(Note note) {
    return summaries.stream()
        .filter(summary -> summary.notes().contains(note))
        .map(Summary::graph)
        .toList();
  }

  long sum(ToIntFunction<Figures> figure) {
    return summaries.stream().mapToLong(summary -> figure.applyAsInt(summary.figures())).sum();
  }

  double total() {
    return summaries.stream()
        .mapToDouble(summary -> summary.figures().total())
        .reduce(0, Double::sum);
  }

  double left() {
    return summaries.stream()
        .mapToDouble(summary -> summary.figures().left())
        .reduce(0, Double::sum);
  }

  JavaRDD<Row> matchRows() {
    return inFewPartitions().flatMap(OutlineTables::matches);
  }

  JavaRDD<Row> opRows() {
    return inFewPartitions().flatMap(OutlineTables::ops);
  }

  List<Row> graphRows() {
    return searched().stream().map(OutlineTables::graph).toList();
  }

  List<Row> skippedRows() {
    return skippedGraphs().stream().map(OutlineTables::skipped).toList();
  }

  private JavaRDD<Finding> inFewPartitions() {
    return findings.coalesce((int) (1 + sum(Figures::ops) / OPS_PER_FILE));
  }
}
