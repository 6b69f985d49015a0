package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.assign.Assignment;
import io.quern.jobs.split.assign.FoldTable;
import io.quern.jobs.split.score.Scorecard;
import io.quern.jobs.split.spec.Roles;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The folds of a table. */
@PublicApi
public final class SplitResult {
  final Scorecard scorecard;

  private final JobContext context;
  private final Table table;
  private final Roles roles;
  private final String foldName;
  private final FoldTable folds;
  private final Map<String, Object> summary = new LinkedHashMap<>();

  SplitResult(JobContext context, Table table, SplitOptions options, Assignment assignment) {
    this.context = context;
    this.table = table;
    roles = assignment.totals.shape.roles();
    foldName = options.foldName;
    scorecard = assignment.scorecard;
    folds = assignment.table;
    summary.put("method", options.method.name().toLowerCase(Locale.ROOT));
    summary.putAll(scorecard.summary());
    assignment.addTo(summary);
  }

  /** The table {@code rows}: the input's columns, and the fold. */
  public Dataset<Row> rows() {
    return context.sql().createDataFrame(rowsWithFolds(), rowSchema());
  }

  /** The table {@code groups}: group_id, fold, rows, group_column, cluster. */
  public Dataset<Row> groups() {
    return context.sql().createDataFrame(groupRows(), FoldTable.GROUPS_SCHEMA);
  }

  /** The table {@code balance}: label, fold, count, expected. */
  public Dataset<Row> balance() {
    return context
        .sql()
        .createDataFrame(scorecard.balanceRows().toList(), Scorecard.BALANCE_SCHEMA);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    return Collections.unmodifiableMap(summary);
  }

  public List<String> warnings() {
    return context.warnings();
  }

  static void requireFreeName(Table table, String foldName) {
    if (table.has(foldName)) {
      throw JobFailure.usage(
          "The input has a column %s already. Name the new one with --fold-name, or score the old one with audit."
              .formatted(Texts.quote(foldName)));
    }
  }

  StructType rowSchema() {
    requireFreeName(table, foldName);
    return table.schema().add(foldName, DataTypes.StringType, false);
  }

  JavaRDD<Row> rowsWithFolds() {
    return folds.rows(context, table, roles);
  }

  JavaRDD<Row> groupRows() {
    return folds.groups(context);
  }
}
