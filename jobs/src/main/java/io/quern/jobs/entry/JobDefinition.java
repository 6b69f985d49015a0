package io.quern.jobs.entry;

import io.quern.jobs.input.InputOptions;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.List;

/** All that is particular to one job. The command, the Java API and Python are made from this. */
public interface JobDefinition {
  /** A job whose options are checked and whose files are listed. */
  interface Work {
    Outcome run() throws IOException;
  }

  /** As on the command line. */
  String name();

  /** One sentence. */
  String description();

  /** The job's own options, in the order of its help. */
  List<Option<?>> options();

  /** Refuses options that do not fit together, as far as that needs no file. */
  default void check(Options options) {}

  /**
   * Names everything to be read through {@code sources}. It should not start Spark, since the run
   * may prove up to date.
   */
  Work prepare(JobContext context, Options options, Sources sources) throws IOException;

  /** The option that names the input. Only {@code --input} brings the options for reading. */
  default Option<?> input() {
    return InputOptions.INPUT;
  }

  /**
   * The option that names where the command writes. Under any but {@code --output} there is no
   * folder: the first file goes to that path, and the others, whose names extend its name, beside
   * it.
   */
  default Option<String> destination() {
    return CommonOptions.OUTPUT;
  }
}
