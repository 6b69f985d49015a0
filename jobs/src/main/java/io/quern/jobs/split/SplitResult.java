package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.split.assign.FoldTable;
import io.quern.jobs.split.score.Scorecard;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The folds of a table. */
@PublicApi
public final class SplitResult extends JobResult {
  private final @Nullable String takenName;

  SplitResult(JobResult result, @Nullable String takenName) {
    super(result);
    this.takenName = takenName;
  }

  /**
   * The table {@code rows}: the input's columns, and the fold. A Dataset with ids gets the column
   * added, so Spark still prunes it and pushes filters down; a row that was not split has no fold.
   */
  public Dataset<Row> rows() {
    if (takenName != null) {
      throw SplitDefinition.nameTaken(takenName);
    }
    return table(FoldTable.ROWS);
  }

  /** The table {@code groups}: group_id, fold, rows, group_column, cluster. */
  public Dataset<Row> groups() {
    return table(FoldTable.GROUPS);
  }

  /** The table {@code balance}: label, fold, count, expected. */
  public Dataset<Row> balance() {
    return table(Scorecard.BALANCE);
  }
}
