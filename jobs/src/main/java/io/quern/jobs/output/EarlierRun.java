package io.quern.jobs.output;

import io.quern.jobs.input.table.Table;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A whole run that a job builds on: a published folder, or a result in hand. */
public interface EarlierRun {
  String job();

  /** The recorded values of the options, by their names without dashes. */
  Map<String, List<String>> options();

  /** As JSON gives it back: a number is any {@code Number}. */
  Map<String, Object> summary() throws IOException;

  List<String> tables();

  /** A table's columns. An older run may lack some. */
  List<String> columns(String table);

  long rows(String table);

  /** Streams some plain columns of a table to the driver. An array is an {@code Object[]}. */
  void read(String table, StructType columns, Consumer<Row> rows) throws IOException;

  /** A table for the executors to scan. */
  Table table(JobContext context, String table) throws IOException;

  /** The paths of the files that are neither tables nor the report. */
  List<String> files();

  InputStream open(String file) throws IOException;

  default List<String> option(String name) {
    return options().getOrDefault(name, List.of());
  }

  /** The value that one of the run's options had, or today's default where it had none. */
  default <T> T option(Option<T> option) {
    return Options.NONE.with(option, option(option.name())).get(option);
  }
}
