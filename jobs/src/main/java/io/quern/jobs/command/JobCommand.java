package io.quern.jobs.command;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Progress;
import java.io.IOException;
import picocli.CommandLine.Option;

/** A job on the command line. Most extend {@link PublishingCommand}. */
public abstract class JobCommand {
  static final String CONFIG = "--config";
  static final String RESULT = "--result";
  static final String VERBOSE = "--verbose";

  /** Puts an option among the last in the help. */
  static final int LAST = 1000;

  @Option(
      names = CONFIG,
      paramLabel = "FILE",
      order = LAST,
      description = "Options as a properties file. The command line wins.")
  String config = "";

  @Option(
      names = RESULT,
      paramLabel = "FILE",
      order = LAST,
      description = "On every ending, write status, message and summary there as JSON.")
  String result = "";

  @Option(names = VERBOSE, order = LAST, description = "Show Spark's own log.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = LAST,
      description = "Show this help.")
  boolean help;

  /** The folder or file that the job writes, as the user typed it. */
  protected abstract String destination();

  protected abstract Ending execute(JobContext context, Progress progress) throws IOException;
}
