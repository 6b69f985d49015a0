package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.split.score.Leaks;
import io.quern.jobs.split.score.Scorecard;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What an audit found. */
@PublicApi
public final class AuditResult {
  final Scorecard scorecard;
  final Leaks leaks;

  private final JobContext context;

  AuditResult(JobContext context, Scorecard scorecard, Leaks leaks) {
    this.context = context;
    this.scorecard = scorecard;
    this.leaks = leaks;
  }

  /** The number of group ids that have rows in more than one fold. */
  public long leakedGroups() {
    return leaks.count();
  }

  /** The table {@code leaks}: group_id, folds, group_column. */
  public Dataset<Row> leaks() {
    return context.sql().createDataFrame(leaks.rows().toList(), Leaks.SCHEMA);
  }

  /** The table {@code balance}: label, fold, count, expected. */
  public Dataset<Row> balance() {
    return context
        .sql()
        .createDataFrame(scorecard.balanceRows().toList(), Scorecard.BALANCE_SCHEMA);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    Map<String, Object> summary = scorecard.summary();
    summary.put("leaked_groups", leakedGroups());
    summary.put("leaked_rows", leaks.rowCount());
    return Collections.unmodifiableMap(summary);
  }

  public List<String> warnings() {
    return context.warnings();
  }
}
