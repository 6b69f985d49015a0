package io.quern.jobs.input;

import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.spark.SparkTables;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * What a job is to read, found but not yet opened: listed files, a catalog table or a caller's
 * rows.
 *
 * @param files empty unless the input is files
 */
public record Input(
    JobContext context,
    List<InputFile> files,
    @Nullable String catalogTable,
    @Nullable Dataset<Row> rows,
    ReadOptions options) {

  public boolean isFiles() {
    return catalogTable == null && rows == null;
  }

  /** Reads it as a table, finding the header by the columns that the user named. */
  public Table table(List<String> named) throws IOException {
    return table(options.naming(named));
  }

  public Table table(ReadOptions reading) throws IOException {
    if (rows != null) {
      return SparkTables.of(rows, reading);
    }
    return catalogTable == null
        ? Tables.read(context, files, reading)
        : SparkTables.catalog(context, catalogTable, reading);
  }
}
