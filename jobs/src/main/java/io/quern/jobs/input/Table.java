package io.quern.jobs.input;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table to read, wherever it is stored. Jobs scan it as an RDD, so a text table is read with no
 * query plan, however many columns it has.
 */
public abstract class Table {
  Table() {}

  /** A caller's rows. Input order is the order of its partitions. */
  public static Table of(Dataset<Row> rows) {
    return new SparkTable(rows, null, List.of());
  }

  /** As {@link #of(Dataset)}, with more spellings of a missing value. */
  public static Table of(Dataset<Row> rows, List<String> missing) {
    return new SparkTable(rows, null, List.copyOf(missing));
  }

  /** Checks every record of CSV, TSV or JSON Lines files in one pass; opens Parquet files. */
  public static Table read(JobContext context, List<InputFile> files, ReadOptions options)
      throws IOException {
    Format format = Formats.of(files, options, Format.CSV);
    return switch (format) {
      case PARQUET -> SparkTables.parquet(context, files, options);
      case CSV, TSV, JSONL -> TextTable.read(context, files, format, options);
      case TEXT -> TextTable.read(context, files, Format.CSV, options);
      case LIBSVM, ONNX ->
          throw JobFailure.badInput(
              "%s is %s, and this job reads a table: CSV, TSV, JSON Lines or Parquet."
                  .formatted(files.get(0), format));
    };
  }

  public static Table catalog(JobContext context, String name, ReadOptions options) {
    return SparkTables.catalog(context, name, options);
  }

  /** The same table, with these columns of a text file kept as spelled. Parquet keeps its types. */
  public abstract Table withText(Collection<String> columns);

  public abstract StructType schema();

  public abstract long count();

  /** The given columns of every row. Partitions need not be in input order. */
  public abstract JavaRDD<TableRow> scan(List<String> columns);

  /** As {@link #scan}, with row numbers. All but text tables take a counting pass for them. */
  public abstract JavaRDD<TableRow> scanNumbered(List<String> columns);

  /**
   * Why a text column that is over 90% numbers is not numeric: its name, and an offending cell and
   * its place. Nothing for any other column.
   */
  public Optional<String> whyNotNumeric(String column) {
    return Optional.empty();
  }

  /** The records passed over under {@link ReadOptions#skipInvalid}. */
  public long skipped() {
    return 0;
  }

  public final List<String> columns() {
    return List.of(schema().fieldNames());
  }

  /** The columns that a user's names, comma lists and globs stand for. */
  public final List<String> columns(List<String> patterns) {
    return ColumnNames.resolve(columns(), patterns);
  }

  /** The one column that a user's name stands for. */
  public final String column(String name) {
    List<String> found = columns(List.of(name));
    if (found.size() > 1) {
      throw JobFailure.usage(
          "%s must name one column, not %s.".formatted(Texts.quote(name), Texts.quoteAll(found)));
    }
    return found.get(0);
  }

  /** Whether a column has this name, in any letter case. */
  public final boolean has(String name) {
    return columns().stream().map(ColumnNames::key).anyMatch(ColumnNames.key(name)::equals);
  }

  /** The type of what {@link TableRow#get} gives for a column. */
  public final DataType type(String column) {
    return SparkTable.storedType(schema().apply(column).dataType());
  }

  /** The schema of {@link TableRow#toRow} after a scan of these columns. */
  public final StructType schema(List<String> columns) {
    StructType all = schema();
    return new StructType(columns.stream().map(all::apply).toArray(StructField[]::new));
  }
}
