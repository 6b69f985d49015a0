package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.split.score.Leaks;
import io.quern.jobs.split.score.Scorecard;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What an audit found. */
@PublicApi
public final class AuditResult extends JobResult {
  AuditResult(JobResult result) {
    super(result);
  }

  /** The number of group ids that have rows in more than one fold. */
  public long leakedGroups() {
    return figure("leaked_groups").longValue();
  }

  /** The table {@code leaks}: group_id, folds, group_column. */
  public Dataset<Row> leaks() {
    return table(Leaks.TABLE);
  }

  /** The table {@code balance}: label, fold, count, expected. */
  public Dataset<Row> balance() {
    return table(Scorecard.BALANCE);
  }
}
