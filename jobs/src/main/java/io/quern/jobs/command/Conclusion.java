package io.quern.jobs.command;

import io.quern.jobs.entry.Ending;
import io.quern.jobs.output.FileSet;
import io.quern.jobs.output.Json;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Secrets;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Prints a command's one ending and writes its result file, from whichever thread gets there first.
 */
final class Conclusion {
  // Time for the job to notice that Spark has stopped, and to remove its attempt.
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final List<String> arguments;
  private final Storage storage;
  private final PrintWriter out;
  private final PrintWriter err;
  private final CountDownLatch reached = new CountDownLatch(1);
  private volatile @Nullable Ending interruption;
  private int status;

  /** The arguments may still grow, by those of a config file. */
  Conclusion(List<String> arguments, Storage storage, PrintWriter out, PrintWriter err) {
    this.arguments = arguments;
    this.storage = storage;
    this.out = out;
    this.err = err;
  }

  /** Why the job was stopped from outside, which is then the cause of whatever it throws. */
  Optional<Ending> interruption() {
    return Optional.ofNullable(interruption);
  }

  /** Gives the job a moment to end by itself, and returns the exit status either way. */
  int interrupt(Ending reason, Runnable stopSpark) {
    interruption = reason;
    Thread stopper = new Thread(stopSpark);
    stopper.setDaemon(true);
    stopper.start();
    try {
      if (reached.await(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
        return status;
      }
    } catch (InterruptedException e) {
      // Spark interrupts its own threads as it stops, and this may be one.
    }
    return reach(reason);
  }

  /** Returns the exit status. */
  synchronized int reach(Ending ending) {
    if (reached.getCount() > 0) {
      ending
          .summary()
          .forEach(
              (name, value) -> out.println(name.replace('_', ' ') + ": " + Values.show(value)));
      out.flush();
      err.println(ending.status() == 0 ? ending.message() : "Error: " + ending.message());
      status = writeResult(ending) || ending.status() != 0 ? ending.status() : 1;
      err.flush();
      reached.countDown();
    }
    return status;
  }

  /**
   * Writes the file that the arguments name, even where they did not parse. Returns false on
   * failure.
   */
  private boolean writeResult(Ending ending) {
    String path = resultPath();
    if (path.isEmpty()) {
      return true;
    }
    try {
      Path file = storage.resolve(path);
      Path partial = FileSet.partial(file);
      try (OutputStream stream = storage.create(partial)) {
        Json.MAPPER.writeValue(stream, ending);
      }
      storage.move(partial, file);
      return true;
    } catch (IOException | FSError | JobFailure e) {
      err.println(
          Secrets.hide("Error: --result %s cannot be written: %s".formatted(path, e.getMessage())));
      return false;
    }
  }

  private String resultPath() {
    String flag = JobParser.RESULT.toString();
    for (int i = 0; i < arguments.size(); i++) {
      if (arguments.get(i).startsWith(flag + "=")) {
        return arguments.get(i).substring(flag.length() + 1);
      } else if (arguments.get(i).equals(flag) && i + 1 < arguments.size()) {
        return arguments.get(i + 1);
      }
    }
    return "";
  }
}
