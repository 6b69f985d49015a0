package io.quern.bench;

import io.quern.jobs.input.Tables;
import io.quern.jobs.input.files.InputFiles;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.run.JobContext;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Reads every cell of a CSV file in its type, and prints how many are not null: FILE READER, where
 * the reader is "quern", "infer" for Spark's with inferred types, or a schema for Spark's.
 */
public final class CsvReading {
  private CsvReading() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    System.out.println(
        arguments[1].equals("quern")
            ? withQuern(spark, arguments[0])
            : withSpark(spark, arguments[0], arguments[1]));
    spark.stop();
  }

  private static long withQuern(SparkSession spark, String file) {
    Table table =
        JobContext.call(
            spark,
            context ->
                Tables.read(
                    context,
                    InputFiles.list(context, List.of(file), List.of()),
                    ReadOptions.DEFAULT));
    int width = table.columns().size();
    return table
        .scan(table.columns())
        .aggregate(
            0L,
            (sum, row) -> {
              long filled = sum;
              for (int column = 0; column < width; column++) {
                filled += row.get(column) == null ? 0 : 1;
              }
              return filled;
            },
            Long::sum);
  }

  private static long withSpark(SparkSession spark, String file, String schema) {
    DataFrameReader reader = spark.read().option("header", true).option("escape", "\"");
    Dataset<Row> rows =
        (schema.equals("infer") ? reader.option("inferSchema", true) : reader.schema(schema))
            .csv(file);
    Column filled = functions.lit(0L);
    for (String column : rows.columns()) {
      filled = filled.plus(functions.count(column));
    }
    return rows.select(filled).first().getLong(0);
  }
}
