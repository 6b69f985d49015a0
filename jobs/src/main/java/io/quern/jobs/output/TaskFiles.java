package io.quern.jobs.output;

import io.quern.jobs.run.Storage;
import java.io.Serializable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;

/**
 * Lets tasks write files for an output. Each try of a task has a folder of its own, and returns its
 * {@link #receipt}; the draft takes the files of the tries whose results Spark used.
 */
final class TaskFiles implements Serializable {
  private static final long serialVersionUID = 1;

  private final Path scratch;

  TaskFiles(Path scratch) {
    this.scratch = scratch;
  }

  long receipt() {
    return TaskContext.get().taskAttemptId();
  }

  /** The running task's place for a path relative to the output folder. */
  Path path(String name) {
    return Storage.child(folder(receipt()), name);
  }

  Path folder(long receipt) {
    return new Path(scratch, Long.toString(receipt));
  }
}
