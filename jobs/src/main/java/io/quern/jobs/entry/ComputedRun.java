package io.quern.jobs.entry;

import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.output.HeldRun;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** An execution whose work is done. */
final class ComputedRun implements FinishedRun {
  private final Execution run;
  private final Outcome outcome;
  private final HeldRun held;

  ComputedRun(Execution run) throws IOException {
    this.run = run;
    this.outcome = run.outcome();
    this.held = new HeldRun(run.job.name(), run.recordedOptions(), this::summary, outcome.contents);
  }

  @Override
  public EarlierRun contents() {
    return held;
  }

  @Override
  public Dataset<Row> table(String name) {
    Supplier<Dataset<Row>> view = outcome.views.get(name);
    return view != null ? view.get() : held.named(name).dataset(run.context);
  }

  @Override
  public Map<String, Object> summary() throws IOException {
    return run.findings().summary();
  }

  @Override
  public List<String> warnings() throws IOException {
    run.findings(); // Counting may add some.
    return run.context.warnings();
  }

  @Override
  public Optional<String> failedCheck() throws IOException {
    return Optional.ofNullable(run.findings().failedCheck()).or(run::strictFailure);
  }

  @Override
  public byte[] report() throws IOException {
    return run.report().bytes();
  }

  @Override
  public void publish(Path destination, boolean overwrite) throws IOException {
    Ending ending = new Publisher(run, destination).publish(overwrite, null);
    if (run.strictFailure().isPresent()) {
      throw JobFailure.checkFailed(ending.message());
    }
  }

  @Override
  public List<String> views() {
    return outcome.views.keySet().stream().sorted().toList();
  }

  @Override
  public List<Object> details() {
    return outcome.details;
  }

  @Override
  public void close() {
    run.close();
  }
}
