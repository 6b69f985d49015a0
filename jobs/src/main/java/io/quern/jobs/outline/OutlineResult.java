package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.outline.result.Findings;
import io.quern.jobs.outline.result.OutlineTables;
import io.quern.jobs.run.JobContext;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The searched graphs. Their matches stay cached on the executors while this is in use. */
@PublicApi
public final class OutlineResult {
  private final JobContext context;
  private final Findings findings;

  OutlineResult(JobContext context, Findings findings) {
    this.context = context;
    this.findings = findings;
  }

  /** The table {@code matches}: graph, match, length, starts, saving, name. */
  public Dataset<Row> matches() {
    return context.sql().createDataFrame(findings.matchRows(), OutlineTables.MATCHES);
  }

  /** The table {@code graphs}: graph, ops, total, left, matches, stored. */
  public Dataset<Row> graphs() {
    return context.sql().createDataFrame(findings.graphRows(), OutlineTables.GRAPHS);
  }

  /** The table {@code ops}, in the order that the matches refer to. Empty without rescheduling. */
  public Dataset<Row> ops() {
    return context.sql().createDataFrame(findings.opRows(), OutlineTables.OPS);
  }

  /** The table {@code skipped}: graph, reason. */
  public Dataset<Row> skipped() {
    return context.sql().createDataFrame(findings.skippedRows(), OutlineTables.SKIPPED);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    return findings.summary();
  }

  public List<String> warnings() {
    return context.warnings();
  }

  Findings findings() {
    return findings;
  }
}
