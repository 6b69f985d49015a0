package io.quern.jobs.output;

import io.quern.jobs.run.JobContext;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table of a job's result. Its rows are made each time that it is written or read. */
public final class OutputTable {
  private final String name;
  private final StructType schema;
  private final @Nullable Supplier<Stream<Row>> driverRows;
  private final @Nullable Supplier<JavaRDD<Row>> executorRows;
  private Supplier<Optional<Dataset<Row>>> query = Optional::empty;
  private String lighterWay = "";

  private OutputTable(
      String name,
      StructType schema,
      @Nullable Supplier<Stream<Row>> driverRows,
      @Nullable Supplier<JavaRDD<Row>> executorRows) {
    this.name = name;
    this.schema = schema;
    this.driverRows = driverRows;
    this.executorRows = executorRows;
  }

  /** One file. The columns are plain values, or Java arrays of them. */
  public static OutputTable onDriver(String name, StructType schema, Supplier<Stream<Row>> rows) {
    return new OutputTable(name, schema, rows, null);
  }

  /** A file for each partition. An array is a Java array, or whatever Spark itself put there. */
  public static OutputTable onExecutors(
      String name, StructType schema, Supplier<JavaRDD<Row>> rows) {
    return new OutputTable(name, schema, null, rows);
  }

  public static OutputTable of(String name, Dataset<Row> rows) {
    return onExecutors(name, rows.schema(), rows::javaRDD).asQuery(() -> Optional.of(rows));
  }

  /** Gives callers the same rows as a query that Spark can optimise, where there is one. */
  public OutputTable asQuery(Supplier<Optional<Dataset<Row>>> sameRows) {
    query = sameRows;
    return this;
  }

  /** Says in a sentence how to do without the table, should writing it run out of memory. */
  public OutputTable orElse(String sentence) {
    lighterWay = sentence;
    return this;
  }

  String lighterWay() {
    return lighterWay;
  }

  public String name() {
    return name;
  }

  public StructType schema() {
    return schema;
  }

  public Dataset<Row> dataset(JobContext context) {
    return query
        .get()
        .orElseGet(
            () ->
                driverRows != null
                    ? context.callersSql().createDataFrame(driverRows.get().toList(), schema)
                    : context.callersSql().createDataFrame(rdd(), schema));
  }

  long count() {
    return driverRows != null ? driverRows.get().count() : rdd().count();
  }

  /** The rows in order, on the driver, which holds one partition at a time. */
  Iterator<Row> iterator() {
    return driverRows != null ? driverRows.get().iterator() : rdd().toLocalIterator();
  }

  boolean isOnDriver() {
    return driverRows != null;
  }

  JavaRDD<Row> rdd() {
    return Objects.requireNonNull(executorRows).get();
  }
}
