package io.quern.jobs.output;

import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;

/**
 * Lets tasks write files for an output. Each try of a task has a folder of its own, and returns its
 * {@link #receipt}; {@link Draft#keep} takes the files of the tries whose results Spark used.
 */
public final class TaskFiles implements Serializable {
  private static final long serialVersionUID = 1;

  private final Storage storage;
  private final Path scratch;

  TaskFiles(Storage storage, Path scratch) {
    this.storage = storage;
    this.scratch = scratch;
  }

  /** Creates a file at a path relative to the output folder. */
  public OutputStream create(String name) throws IOException {
    return storage.create(path(name));
  }

  public long receipt() {
    return TaskContext.get().taskAttemptId();
  }

  Path path(String name) {
    return Draft.below(folder(receipt()), name);
  }

  Path folder(long receipt) {
    return new Path(scratch, Long.toString(receipt));
  }
}
