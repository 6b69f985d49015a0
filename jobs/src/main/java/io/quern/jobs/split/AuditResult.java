package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.split.score.CrossingCopies;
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

  /** The rows that are out of order in time, or 0 if that was not checked. */
  public long leakedTimeRows() {
    return summary().containsKey("leaked_time_rows") ? figure("leaked_time_rows").longValue() : 0;
  }

  /** The number of examples that are in more than one fold, or 0 if that was not checked. */
  public long leakedDuplicates() {
    return summary().containsKey("leaked_duplicates") ? figure("leaked_duplicates").longValue() : 0;
  }

  /** The table {@code duplicates}, if they were checked: duplicate, fold, row, id, group_id. */
  public Dataset<Row> duplicates() {
    return table(CrossingCopies.TABLE);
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
