package io.quern.jobs.door;

import com.fasterxml.jackson.databind.JsonNode;
import io.quern.jobs.entry.JobResult;
import io.quern.jobs.input.Input;
import io.quern.jobs.input.InputOptions;
import io.quern.jobs.input.Tables;
import io.quern.jobs.input.spark.FixedOrder;
import io.quern.jobs.input.spark.NumberedColumn;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.option.Options;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A result that Python holds, and what Python can ask of it, one thing at a time. */
final class HeldResult {
  /** The name that jobs give to their input with columns added. */
  private static final String ROWS = "rows";

  private static final String POSITION = "_quern_position";

  final JobContext context;
  final JobResult result;
  private final Options options;

  HeldResult(JobContext context, JobResult result, Options options) {
    this.context = context;
    this.result = result;
    this.options = options;
  }

  Map<String, ?> describe() {
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("job", result.job());
    all.put("summary", result.summary());
    all.put("warnings", result.warnings());
    all.put("failed_check", result.failedCheck().orElse(null));
    all.put("tables", result.tables());
    all.put("views", result.views());
    return all;
  }

  synchronized Map<String, ?> answer(JsonNode request) throws IOException {
    String name = request.path("name").asText();
    String view = request.path("view").asText();
    return switch (request.path("action").asText()) {
      case "table" -> {
        // Dropping a view uncaches the plan that it names, and the caller may have cached this
        // table.
        result.table(name).where("true").createOrReplaceTempView(view);
        yield Map.of();
      }
      case "local table" -> localTable(name, view);
      case "files" -> Map.of("names", result.files());
      case "file" -> Map.of("base64", result.file(name));
      case "report" -> Map.of("html", result.report());
      case "save" -> save(name, request.path("overwrite").asBoolean());
      default -> throw new IllegalArgumentException("Unknown action " + request.path("action"));
    };
  }

  boolean isStopped() {
    return context.spark().sc().isStopped();
  }

  void close() {
    if (!isStopped()) {
      result.close();
    }
  }

  private Map<String, ?> save(String typed, boolean overwrite) throws IOException {
    String folder = context.storage().resolve(typed).toString();
    if (overwrite) {
      result.overwrite(folder);
    } else {
      result.publish(folder);
    }
    return Map.of();
  }

  /**
   * Computes a table for Python to collect. Where it is a local frame with columns added or
   * replaced, only those are given, and under a filter the positions of its rows in a second view.
   */
  private Map<String, ?> localTable(String name, String view) throws IOException {
    context.phase("Making the table " + name);
    Dataset<Row> table = result.table(name);
    Dataset<?> frame = options.inHand(InputOptions.INPUT, Dataset.class).orElse(null);
    if (frame == null || !name.equals(ROWS) || !extendsInOrder(table, frame.toDF())) {
      compute(table, view);
      return Map.of("added", false, "filtered", false);
    }
    List<String> kept = new ArrayList<>(List.of(frame.columns()));
    Set<String> replaced = options.get(InputOptions.COLUMN).keySet();
    kept.removeIf(column -> replaced.stream().anyMatch(column::equalsIgnoreCase));
    Column[] added =
        Arrays.stream(table.columns())
            .filter(column -> !kept.contains(column))
            .map(column -> functions.col("`" + column.replace("`", "``") + "`"))
            .toArray(Column[]::new);
    compute(table.select(added), view);
    boolean filtered = options.has(InputOptions.WHERE);
    if (filtered) {
      compute(positions(frame.toDF()), view + "_positions");
    }
    return Map.of("added", true, "filtered", filtered);
  }

  private static boolean extendsInOrder(Dataset<Row> table, Dataset<Row> frame) {
    int width = frame.columns().length;
    return FixedOrder.holdsFor(table)
        && Arrays.equals(Arrays.copyOf(table.columns(), width), frame.columns());
  }

  /** Reads a numbered copy of the frame as the job read the frame. */
  private Dataset<Row> positions(Dataset<Row> frame) throws IOException {
    StructField field = DataTypes.createStructField(POSITION, DataTypes.LongType, false);
    Dataset<Row> numbered =
        NumberedColumn.add(
                context.callersSql(), Tables.of(frame), field, List.of(), TableRow::number)
            .orElseThrow();
    Input input = new Input(context, List.of(), null, numbered, InputOptions.reading(options));
    List<String> only = List.of(POSITION);
    return context
        .callersSql()
        .createDataFrame(
            input.table(List.of()).scan(only).map(row -> row.toRow()), new StructType().add(field));
  }

  /** Here, and not when Python collects it, the work shows progress and can ask for columns. */
  private static void compute(Dataset<Row> rows, String view) {
    rows.localCheckpoint().createOrReplaceTempView(view);
  }
}
