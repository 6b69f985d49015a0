package io.quern.jobs.input.spark;

import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.Query;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.SqlSettings;
import io.quern.jobs.run.Texts;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Opens what Spark's own readers read: Parquet files and catalog tables. */
public final class SparkTables {
  private SparkTables() {}

  public static Table parquet(JobContext context, List<InputFile> files, ReadOptions options) {
    context.phase("Opening the table");
    SqlSettings.readAncientDates(context.sql());
    Map<String, String> names = new LinkedHashMap<>();
    for (InputFile file : files) {
      if (file.path().getName().startsWith("_") || file.path().getName().startsWith(".")) {
        throw JobFailure.badInput(
            file + ": Spark reads no Parquet file whose name starts with . or _. Rename it.");
      }
      names.put(FileOrder.key(file.path().toUri()), file.name());
    }
    ParquetUnion union =
        SparkFaults.explaining(
            () -> new ParquetUnion(context, files),
            problem ->
                JobFailure.badInput("The Parquet files cannot be read as one table: " + problem));
    Map<String, ColumnFlaw> flaws = new HashMap<>(union.flaws);
    Query query = options.query();
    flaws.forEach(
        (column, flaw) -> {
          if (query.mentions(column) || query.takesAllColumns()) {
            flaw.requireUsable();
          }
        });
    query.columns().keySet().forEach(replaced -> flaws.remove(ColumnNames.key(replaced)));
    return table(union.rows, new FileOrder(names), options, flaws);
  }

  public static Table catalog(JobContext context, String name, ReadOptions options) {
    context.phase("Opening the table");
    SqlSettings.readAncientDates(context.sql());
    Dataset<Row> rows =
        SparkFaults.explaining(
            () -> context.callersSql().table(name),
            problem -> JobFailure.usage("--table %s: %s".formatted(Texts.quote(name), problem)));
    FileOrder order = FileOrder.appliesTo(rows) ? new FileOrder(Map.of()) : null;
    return table(rows, order, options, Map.of());
  }

  public static Table of(Dataset<Row> rows, ReadOptions options) {
    return table(rows, null, options, Map.of());
  }

  private static SparkTable table(
      Dataset<Row> rows,
      @Nullable FileOrder order,
      ReadOptions options,
      Map<String, ColumnFlaw> flaws) {
    Query query = options.query();
    List<String> text = SqlSteps.textColumns(List.of(rows.columns()), query);
    UnaryOperator<Dataset<Row>> steps = input -> SqlSteps.apply(input, query, text);
    if (query.unrepeatable().isEmpty() && !query.movesRows()) {
      return new SparkTable(steps.apply(rows), order, options, flaws);
    }
    // A job scans several times, and must find the same rows in the same order each time.
    Dataset<Row> result =
        order == null
            ? steps.apply(rows)
            : query.movesRows()
                ? FileOrder.keeping(rows, steps)
                : FileOrder.mark(steps.apply(rows));
    return new SparkTable(
        SparkFaults.running(query, result::localCheckpoint), order, options, flaws);
  }
}
