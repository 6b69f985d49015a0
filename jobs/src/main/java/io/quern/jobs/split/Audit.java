package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.split.aggregate.Aggregation;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.aggregate.RowShape;
import io.quern.jobs.split.labels.LabelMap;
import io.quern.jobs.split.score.GivenFolds;
import io.quern.jobs.split.spec.Roles;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Finds the groups that leak between the folds of a table, and scores how evenly the folds hold its
 * labels. A mistake of the caller's is a {@link JobFailure}; a leak is part of the result.
 */
@PublicApi
public final class Audit {
  private Audit() {}

  public static AuditResult run(Dataset<Row> rows, AuditOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context ->
            run(context, Table.of(rows), options, LabelMap.locate(context, options.examples)));
  }

  static AuditResult run(
      JobContext context, Table input, AuditOptions options, @Nullable InputFile labelMap)
      throws IOException {
    Roles roles = Roles.resolve(input, options.examples);
    String foldColumn = Roles.plain(input, "--fold-column", input.column(options.foldColumn));
    Table table = input.withText(roles.text());
    RowShape shape =
        RowShape.of(context, table, roles, options.examples, labelMap).withFolds(foldColumn);
    GroupTotals totals = Aggregation.run(context, table, shape);

    context.phase("Scoring the folds");
    if (roles.byRowNumber()) {
      context.warn(
          "Without --group or --id there is nothing that could leak, so only the balance was scored.");
    }
    totals.checkIds(context);
    GivenFolds given = new GivenFolds(context, totals, options.folds);
    return new AuditResult(context, given.scorecard, given.leaks);
  }
}
