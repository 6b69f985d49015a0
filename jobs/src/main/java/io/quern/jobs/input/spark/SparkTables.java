package io.quern.jobs.input.spark;

import io.quern.jobs.input.files.Globs;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.Query;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Opens what Spark's own readers read: Parquet files and catalog tables. */
public final class SparkTables {
  private SparkTables() {}

  public static Table parquet(JobContext context, List<InputFile> files, ReadOptions options) {
    context.phase("Opening the table");
    Map<Path, List<InputFile>> byRoot = new LinkedHashMap<>();
    Map<String, String> names = new LinkedHashMap<>();
    for (InputFile file : files) {
      if (file.path().getName().startsWith("_") || file.path().getName().startsWith(".")) {
        throw JobFailure.badInput(
            file + ": Spark reads no Parquet file whose name starts with . or _. Rename it.");
      }
      byRoot.computeIfAbsent(file.root(), root -> new ArrayList<>()).add(file);
      names.put(FileOrder.key(file.path().toUri()), file.name());
    }
    Dataset<Row> rows =
        SparkFaults.explaining(
            () ->
                byRoot.values().stream()
                    .map(sameRoot -> read(context, sameRoot))
                    .reduce(Dataset::unionByName)
                    .orElseThrow(),
            problem ->
                JobFailure.badInput(
                    "The Parquet files cannot be read as one table: %s Choose files with --include."
                        .formatted(problem)));
    return table(rows, new FileOrder(names), options);
  }

  private static Dataset<Row> read(JobContext context, List<InputFile> files) {
    // Without merging, one file's schema is taken for all, and other files' columns are lost.
    DataFrameReader reader = context.sql().read().option("mergeSchema", true);
    if (files.stream().anyMatch(file -> !file.folderColumns().isEmpty())) {
      reader = reader.option("basePath", files.get(0).root().toString());
    }
    return reader.parquet(
        files.stream().map(file -> Globs.escape(file.path().toString())).toArray(String[]::new));
  }

  public static Table catalog(JobContext context, String name, ReadOptions options) {
    context.phase("Opening the table");
    Dataset<Row> rows =
        SparkFaults.explaining(
            () -> context.callersSql().table(name),
            problem -> JobFailure.usage("--table %s: %s".formatted(Texts.quote(name), problem)));
    return table(rows, FileOrder.appliesTo(rows) ? new FileOrder(Map.of()) : null, options);
  }

  public static Table of(Dataset<Row> rows, ReadOptions options) {
    return table(rows, null, options);
  }

  private static Table table(Dataset<Row> rows, @Nullable FileOrder order, ReadOptions options) {
    Query query = options.query();
    List<String> text = SqlSteps.textColumns(List.of(rows.columns()), query);
    UnaryOperator<Dataset<Row>> steps = input -> SqlSteps.apply(input, query, text);
    if (query.unrepeatable().isEmpty() && !query.movesRows()) {
      return new SparkTable(steps.apply(rows), order, options);
    }
    // A job scans several times, and must find the same rows in the same order each time.
    Dataset<Row> result =
        order == null
            ? steps.apply(rows)
            : query.movesRows()
                ? FileOrder.keeping(rows, steps)
                : FileOrder.mark(steps.apply(rows));
    return new SparkTable(SparkFaults.running(query, result::localCheckpoint), order, options);
  }
}
