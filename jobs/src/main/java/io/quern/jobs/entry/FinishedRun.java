package io.quern.jobs.entry;

import io.quern.jobs.output.EarlierRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What stands behind a {@link JobResult}: a run just computed, or one loaded from its folder. */
sealed interface FinishedRun permits ComputedRun, LoadedRun {
  EarlierRun contents();

  Dataset<Row> table(String name) throws IOException;

  Map<String, Object> summary() throws IOException;

  List<String> warnings() throws IOException;

  Optional<String> failedCheck() throws IOException;

  byte[] report() throws IOException;

  void publish(Path destination, boolean overwrite) throws IOException;

  default List<String> views() {
    return List.of();
  }

  default List<Object> details() {
    return List.of();
  }

  default void close() {}
}
