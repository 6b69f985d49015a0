package io.quern.jobs.output;

import io.quern.jobs.input.Tables;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.option.RunInHand;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A run that was never published, read as if it had been. */
public final class HeldRun implements EarlierRun, RunInHand {
  private final String job;
  private final Map<String, List<String>> options;
  private final IOSupplier<Map<String, Object>> summary;
  private final Contents contents;

  public HeldRun(
      String job,
      Map<String, List<String>> options,
      IOSupplier<Map<String, Object>> summary,
      Contents contents) {
    this.job = job;
    this.options = options;
    this.summary = summary;
    this.contents = contents;
  }

  /** A run of which a caller kept only these tables. */
  public static HeldRun ofTables(String job, Map<String, Dataset<Row>> tables) {
    Contents contents = new Contents();
    tables.forEach((name, rows) -> contents.add(OutputTable.of(name, rows)));
    return new HeldRun(job, Map.of(), Map::of, contents);
  }

  @Override
  public String job() {
    return job;
  }

  @Override
  public Map<String, List<String>> options() {
    return options;
  }

  @Override
  public Map<String, Object> summary() throws IOException {
    return Json.MAPPER
        .readerForMapOf(Object.class)
        .readValue(Json.MAPPER.writeValueAsBytes(summary.get()));
  }

  @Override
  public List<String> tables() {
    return List.copyOf(contents.tables().keySet());
  }

  @Override
  public List<String> columns(String table) {
    return List.of(named(table).schema().fieldNames());
  }

  @Override
  public long rows(String table) {
    return named(table).count();
  }

  @Override
  public void read(String table, StructType columns, Consumer<Row> rows) {
    OutputTable source = named(table);
    StructField[] fields = columns.fields();
    int[] places =
        Arrays.stream(columns.fieldNames()).mapToInt(source.schema()::fieldIndex).toArray();
    source
        .iterator()
        .forEachRemaining(
            row -> {
              @Nullable Object[] values = new Object[places.length];
              Arrays.setAll(values, i -> cell(row, places[i], fields[i].dataType()));
              rows.accept(RowFactory.create(values));
            });
  }

  @Override
  public Table table(JobContext context, String table) {
    return Tables.of(named(table).dataset(context));
  }

  @Override
  public List<String> files() {
    return contents.fileNames();
  }

  @Override
  public InputStream open(String file) throws IOException {
    return new ByteArrayInputStream(contents.read(file).orElseThrow(() -> lacks("file", file)));
  }

  public OutputTable named(String table) {
    OutputTable found = contents.tables().get(table);
    if (found == null) {
      throw lacks("table", table);
    }
    return found;
  }

  private JobFailure lacks(String kind, String name) {
    return JobFailure.usage("This %s run has no %s %s.".formatted(job, kind, Texts.quote(name)));
  }

  private static @Nullable Object cell(Row row, int place, DataType type) {
    Object value = row.get(place);
    if (value == null || !(type instanceof ArrayType)) {
      return value;
    }
    return value.getClass().isArray()
        ? IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toArray()
        : row.getList(place).toArray();
  }
}
