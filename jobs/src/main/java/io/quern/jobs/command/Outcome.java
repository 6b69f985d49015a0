package io.quern.jobs.command;

import io.quern.jobs.report.Report;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job has to say once its tables are written.
 *
 * @param summary a few figures under snake_case keys, in a map that keeps their order; it is
 *     printed, stored in the manifest and the result file, and so part of the public contract
 * @param failedCheck the message of a check that failed: the run is published, and exits with 4
 */
public record Outcome(Map<String, Object> summary, Report report, @Nullable String failedCheck) {
  public Outcome(Map<String, Object> summary, Report report) {
    this(summary, report, null);
  }
}
