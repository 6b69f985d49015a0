package io.quern.jobs.entry;

import io.quern.jobs.output.Manifest;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A published run, read from its folder when it is asked for something. */
record LoadedRun(JobContext context, PublishedRun contents) implements FinishedRun {
  @Override
  public Dataset<Row> table(String name) {
    return context.callersSql().read().parquet(contents.sparkPaths(name));
  }

  @Override
  public Map<String, Object> summary() {
    return contents.summary();
  }

  @Override
  public List<String> warnings() {
    return contents.manifest().warnings();
  }

  @Override
  public Optional<String> failedCheck() {
    Manifest manifest = contents.manifest();
    return manifest.status() == 0 ? Optional.empty() : Optional.of(manifest.message());
  }

  @Override
  public byte[] report() throws IOException {
    try (InputStream page = contents.open(PublishedRun.REPORT)) {
      return page.readAllBytes();
    }
  }

  @Override
  public void publish(Path destination, boolean overwrite) throws IOException {
    contents.copyTo(context, destination, overwrite);
  }
}
