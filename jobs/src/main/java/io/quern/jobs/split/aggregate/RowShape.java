package io.quern.jobs.split.aggregate;

import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.split.labels.BalanceColumn;
import io.quern.jobs.split.labels.LabelMap;
import io.quern.jobs.split.labels.RowLabels;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.OnlyRule;
import io.quern.jobs.split.spec.Roles;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is read from each row.
 *
 * @param conditions the rules of {@code --only}, with their columns as the table spells them
 * @param foldColumn the column that an audit scores
 * @param content columns that tell rows apart where they have no id
 * @param numbered whether rows need their place in input order
 */
public record RowShape(
    Roles roles,
    RowLabels labels,
    List<BalanceColumn> balanced,
    List<OnlyRule> conditions,
    @Nullable String foldColumn,
    List<String> content,
    boolean numbered)
    implements Serializable {

  public static RowShape of(
      JobContext context,
      Table table,
      Roles roles,
      ExampleSpec examples,
      @Nullable InputFile labelMap)
      throws IOException {
    RowLabels labels =
        new RowLabels(
            table,
            examples,
            examples.labelMap() == null
                ? null
                : LabelMap.read(context, examples.labelMap(), Objects.requireNonNull(labelMap)));
    List<BalanceColumn> balanced = BalanceColumn.resolve(context, table, examples.balance());
    return new RowShape(roles, labels, balanced, List.of(), null, List.of(), roles.byRowNumber());
  }

  /** For the optimiser, whose folds must not depend on the order of the rows. */
  public RowShape unordered(Table table, List<OnlyRule> rules) {
    List<OnlyRule> resolved =
        rules.stream()
            .map(
                rule ->
                    new OnlyRule(
                        rule.folds(),
                        Roles.plain(table, "--only", table.column(rule.column())),
                        rule.value()))
            .toList();
    List<String> telling =
        table.columns().stream()
            .filter(
                column ->
                    roles.byRowNumber()
                        && !labels.columns.contains(column)
                        && isSimple(table.type(column)))
            .toList();
    return new RowShape(roles, labels, balanced, resolved, null, telling, numbered);
  }

  public RowShape inInputOrder() {
    return new RowShape(roles, labels, balanced, conditions, foldColumn, content, true);
  }

  public RowShape withFolds(String column) {
    return new RowShape(roles, labels, balanced, conditions, column, content, numbered);
  }

  private static boolean isSimple(DataType type) {
    return type instanceof StringType || type instanceof NumericType || type instanceof BooleanType;
  }

  public List<String> columns() {
    Set<String> columns = new LinkedHashSet<>(labels.columns);
    roles.ids().forEach(columns::addAll);
    columns.addAll(roles.record());
    balanced.forEach(column -> columns.add(column.name));
    conditions.forEach(rule -> columns.add(rule.column()));
    if (foldColumn != null) {
      columns.add(foldColumn);
    }
    columns.addAll(content);
    return List.copyOf(columns);
  }

  public JavaRDD<TableRow> scan(Table table) {
    return numbered ? table.scanNumbered(columns()) : table.scan(columns());
  }
}
