package io.quern.jobs.output;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Tally;
import io.quern.jobs.run.Tasks;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A run's tables and files while they are being written, where no reader sees them. An array cell
 * of a row is a Java array, primitive or not, or whatever Spark itself put there.
 */
public final class Draft {
  private record Part(long receipt, long rows) implements Serializable {}

  private final JobContext context;
  private final Storage storage;
  private final Path folder;
  private final TaskFiles taskFiles;
  private final Map<String, Manifest.TableEntry> tables = new LinkedHashMap<>();

  Draft(JobContext context, Path folder, Path scratch) {
    this.context = context;
    this.storage = context.storage();
    this.folder = folder;
    this.taskFiles = new TaskFiles(storage, scratch);
  }

  /**
   * Writes a table from the driver, as one file. Its columns are plain values or arrays of them.
   */
  public void write(String table, StructType schema, Iterator<Row> rows) throws IOException {
    record(
        table,
        schema,
        ParquetFiles.write(storage, below(folder, partName(table, 0)), schema, rows));
  }

  /** Writes a table from the executors, a file for each partition, and returns its row count. */
  public long write(String table, StructType schema, JavaRDD<Row> rows) throws IOException {
    long count =
        ParquetSchema.isPlain(schema)
            ? writeDirectly(table, schema, rows)
            : writeWithSql(table, schema, rows);
    record(table, schema, count);
    return count;
  }

  /** Creates a file at a path relative to the output folder. */
  public OutputStream create(String name) throws IOException {
    return storage.create(below(folder, name));
  }

  public TaskFiles taskFiles() {
    return taskFiles;
  }

  /** Takes in the files that tasks wrote under these receipts. */
  public void keep(Collection<Long> receipts) throws IOException {
    for (long receipt : receipts) {
      if (storage.exists(taskFiles.folder(receipt))) {
        storage.move(taskFiles.folder(receipt), folder);
      }
    }
  }

  /**
   * A user's text as one file name. Distinct texts give distinct names, and none leaves its folder.
   */
  public static String fileName(String text) {
    String encoded = URLEncoder.encode(text, StandardCharsets.UTF_8).replace("*", "%2A");
    return encoded.startsWith(".") ? "%2E" + encoded.substring(1) : encoded;
  }

  Path folder() {
    return folder;
  }

  Map<String, Manifest.TableEntry> tables() {
    return tables;
  }

  static Path below(Path folder, String name) {
    if (name.isEmpty() || name.startsWith("/") || List.of(name.split("/", -1)).contains("..")) {
      throw new IllegalArgumentException(
          "'%s' is not a path inside the output folder.".formatted(name));
    }
    return Storage.child(folder, name);
  }

  private long writeDirectly(String table, StructType schema, JavaRDD<Row> rows)
      throws IOException {
    Storage files = storage;
    TaskFiles tries = taskFiles;
    List<Part> parts =
        Tasks.collect(
            rows.mapPartitionsWithIndex(
                (index, part) -> {
                  if (!part.hasNext()) {
                    return Collections.<Part>emptyIterator();
                  }
                  long count =
                      ParquetFiles.write(files, tries.path(partName(table, index)), schema, part);
                  return List.of(new Part(tries.receipt(), count)).iterator();
                },
                false));
    for (Part part : parts) {
      storage.move(taskFiles.folder(part.receipt()), folder);
    }
    if (parts.isEmpty()) { // Readers need a file for the schema.
      write(table, schema, Collections.emptyIterator());
    }
    return parts.stream().mapToLong(Part::rows).sum();
  }

  /** For the types that only a user's own Parquet or catalog table brings. */
  private long writeWithSql(String table, StructType schema, JavaRDD<Row> rows) throws IOException {
    Tally tally = new Tally(context, 1);
    JavaRDD<Row> counted =
        rows.mapPartitions(
            part -> {
              long[] count = tally.inTask();
              return Tasks.until(
                  () -> {
                    count[0] += part.hasNext() ? 1 : 0;
                    return part.hasNext() ? part.next() : null;
                  });
            });
    Path path = below(folder, table);
    context.sql().createDataFrame(counted, schema).write().parquet(path.toString());
    for (FileStatus entry : storage.list(path)) {
      if (!entry.getPath().getName().endsWith(".parquet")) {
        storage.delete(entry.getPath());
      }
    }
    return tally.totals()[0];
  }

  private void record(String table, StructType schema, long rows) {
    Map<String, String> columns = new LinkedHashMap<>();
    for (StructField field : schema.fields()) {
      columns.put(field.name(), field.dataType().catalogString());
    }
    tables.put(table, new Manifest.TableEntry(rows, columns));
  }

  private static String partName(String table, int index) {
    return String.format(Locale.ROOT, "%s/part-%05d.parquet", table, index);
  }
}
