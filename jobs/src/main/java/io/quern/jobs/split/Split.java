package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.Table;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.split.aggregate.Aggregation;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.aggregate.RowShape;
import io.quern.jobs.split.assign.Assignment;
import io.quern.jobs.split.assign.EarlierSplit;
import io.quern.jobs.split.labels.LabelMap;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Roles;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Splits a table into folds that keep every group whole and balance its labels. Executors sum the
 * labels of each group, the driver assigns the groups, and a broadcast gives the rows their folds.
 * A mistake of the caller's is a {@link io.quern.jobs.run.JobFailure}.
 */
@PublicApi
public final class Split {
  static final String NAME = "split";

  private Split() {}

  /** The rows are read again when the result's are used, so they must not change between. */
  public static SplitResult run(Dataset<Row> rows, SplitOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context -> {
          EarlierSplit earlier =
              options.extend == null
                  ? null
                  : new EarlierSplit(
                      PublishedRun.open(context.storage(), "--extend", options.extend, NAME));
          return run(
              context,
              Table.of(rows),
              options,
              LabelMap.locate(context, options.examples),
              earlier);
        });
  }

  static SplitResult run(
      JobContext context,
      Table input,
      SplitOptions options,
      @Nullable InputFile labelMap,
      @Nullable EarlierSplit earlier)
      throws IOException {
    Folds folds = options.folds(earlier);
    Roles roles = Roles.resolve(input, options.examples);
    if (earlier != null) {
      earlier.requireGroupColumns(roles);
    }
    Table table = input.withText(roles.text());
    RowShape shape = RowShape.of(context, table, roles, options.examples, labelMap);
    shape =
        options.method == SplitOptions.Method.PTBXL
            ? shape.inInputOrder()
            : shape.unordered(table, options.rules(folds));
    GroupTotals totals = Aggregation.run(context, table, shape);

    context.phase("Assigning folds");
    int[] earlierFolds = earlier == null ? new int[0] : earlier.addTo(totals, folds);
    totals.checkIds(context);
    Assignment assignment =
        new Assignment(context, totals, folds, earlierFolds, options.examples, options.search());
    return new SplitResult(context, table, options, assignment);
  }
}
