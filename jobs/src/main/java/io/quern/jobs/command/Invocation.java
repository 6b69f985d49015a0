package io.quern.jobs.command;

import io.quern.jobs.output.Json;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.Build;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Progress;
import io.quern.jobs.run.Secrets;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** One command line, from its arguments to its exit status. */
public final class Invocation {
  private static final int HELP_WIDTH = 100;

  /** What is done with a parsed command. It gives null where the run goes on in another process. */
  private interface Step {
    @Nullable Ending take(JobCommand command, SparkRuntime runtime) throws IOException;
  }

  private final Map<String, Supplier<JobCommand>> jobs;
  private final PrintWriter out;
  private final PrintWriter err;
  private final Progress progress;

  public Invocation(
      Map<String, Supplier<JobCommand>> jobs, PrintWriter out, PrintWriter err, Progress progress) {
    this.jobs = jobs;
    this.out = out;
    this.err = err;
    this.progress = progress;
  }

  /** Runs the job that the first argument names, and returns the exit status. */
  public int run(List<String> arguments) {
    String job = arguments.isEmpty() ? "" : arguments.get(0);
    if (job.equals("--version") || job.equals("-V")) {
      out.println("quern " + Build.VERSION);
      return 0;
    } else if (job.equals("--help") || job.equals("-h") || job.isEmpty()) {
      (job.isEmpty() ? err : out).print(overview());
      return job.isEmpty() ? JobFailure.Kind.USAGE.status() : 0;
    } else if (jobs.containsKey(job)
        && (arguments.contains("--help") || arguments.contains("-h"))) {
      parser(job).setCommandName("quern " + job).usage(out);
      return 0;
    }

    if (job.equals(Handover.PLACE) && arguments.size() > 1) {
      return run(arguments.subList(1, arguments.size()), this::place);
    } else if (job.equals(Handover.COLLECT) && arguments.size() > 2) {
      return run(
          arguments.subList(2, arguments.size()),
          (command, runtime) -> collect(runtime.storage(), arguments.get(1)));
    }
    return run(arguments, (command, runtime) -> command.execute(runtime.context(job), progress));
  }

  private int run(List<String> arguments, Step step) {
    String job = arguments.get(0);
    List<String> options = new ArrayList<>(arguments.subList(1, arguments.size()));
    try (SparkRuntime runtime = new SparkRuntime(progress)) {
      Ending ending;
      try {
        ending = step.take(parse(job, options, runtime), runtime);
      } catch (Throwable thrown) { // Errors too: an OutOfMemoryError still gets a result file.
        ending = explain(thrown, job);
      }
      if (ending == null) {
        return 0;
      }
      progress.finish();
      print(ending);
      return writeResult(runtime.storage(), options, ending) || ending.status() != 0
          ? ending.status()
          : 1;
    }
  }

  private @Nullable Ending place(JobCommand command, SparkRuntime runtime) throws IOException {
    out.println("quern.result=" + Handover.place(runtime.storage(), command.destination()));
    out.println("quern.driverJavaOptions=" + Handover.driverJavaOptions());
    return null;
  }

  private Ending collect(Storage storage, String placed) throws IOException {
    Ending ending = Handover.collect(storage, placed);
    ending.warnings().forEach(warning -> progress.say("Warning: " + warning));
    return ending;
  }

  /** Adds the config file's options to {@code options}, and gives them all to the job. */
  private JobCommand parse(String job, List<String> options, SparkRuntime runtime)
      throws IOException {
    CommandLine lenient = parser(job);
    lenient.getCommandSpec().parser().collectErrors(true);
    ParseResult given = lenient.parseArgs(options.toArray(String[]::new));
    runtime.setVerbose(given.hasMatchedOption(JobCommand.VERBOSE));
    if (given.hasMatchedOption(JobCommand.CONFIG)) {
      options.addAll(
          ConfigFile.arguments(
              runtime.storage(), given.matchedOptionValue(JobCommand.CONFIG, ""), given));
    }
    CommandLine parser = parser(job);
    parser.parseArgs(options.toArray(String[]::new));
    JobCommand command = parser.getCommand();
    runtime.setVerbose(command.verbose);
    return command;
  }

  private CommandLine parser(String job) {
    Supplier<JobCommand> command = jobs.get(job);
    if (command == null) {
      throw JobFailure.usage(
          "%s is not a job. The jobs are %s."
              .formatted(Texts.quote(job), String.join(", ", jobs.keySet())));
    }
    CommandLine parser =
        new CommandLine(command.get())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setUsageHelpWidth(HELP_WIDTH)
            .setUsageHelpLongOptionsMaxWidth(HELP_WIDTH / 3);
    parser.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
    return parser;
  }

  private String overview() {
    StringBuilder text = new StringBuilder("Usage: quern [spark-submit options] JOB OPTIONS\n\n");
    for (String job : jobs.keySet()) {
      text.append(
          "  %-12s %s\n"
              .formatted(job, parser(job).getCommandSpec().usageMessage().description()[0]));
    }
    return text.append("\nquern JOB --help lists a job's options.\n").toString();
  }

  private Ending explain(Throwable thrown, String job) {
    JobFailure failure = JobFailure.within(thrown).orElse(null);
    if (failure != null) {
      return Ending.failed(failure.kind().status(), String.valueOf(failure.getMessage()));
    } else if (thrown instanceof ParameterException wrong) {
      List<String> near =
          wrong instanceof UnmatchedArgumentException unknown
              ? unknown.getSuggestions()
              : List.of();
      String hint = near.isEmpty() ? "" : "Did you mean %s? ".formatted(String.join(" or ", near));
      return Ending.failed(
          JobFailure.Kind.USAGE.status(),
          Secrets.hide("%s\n%sSee quern %s --help.".formatted(wrong.getMessage(), hint, job)));
    }
    progress.say(Secrets.hide(ExceptionUtils.getStackTrace(thrown)));
    return Ending.failed(1, Secrets.hide(ExceptionUtils.getRootCauseMessage(thrown)));
  }

  private void print(Ending ending) {
    ending
        .summary()
        .forEach((name, value) -> out.println(name.replace('_', ' ') + ": " + Values.show(value)));
    out.flush();
    err.println(ending.status() == 0 ? ending.message() : "Error: " + ending.message());
    err.flush();
  }

  /**
   * Writes the file that the options name, even where they did not parse. Returns false on failure.
   */
  private boolean writeResult(Storage storage, List<String> options, Ending ending) {
    String path = resultPath(options);
    if (path.isEmpty()) {
      return true;
    }
    try {
      Path file = storage.resolve(path);
      Path partial = partial(file);
      try (OutputStream stream = storage.create(partial)) {
        Json.MAPPER.writeValue(stream, ending);
      }
      storage.move(partial, file);
      return true;
    } catch (IOException | JobFailure e) {
      err.println(
          Secrets.hide("Error: --result %s cannot be written: %s".formatted(path, e.getMessage())));
      return false;
    }
  }

  /** Where a result is written first, so that whoever waits for it never sees half of it. */
  static Path partial(Path result) {
    return Storage.child(result.getParent(), "." + result.getName() + ".partial");
  }

  private static String resultPath(List<String> options) {
    for (int i = 0; i < options.size(); i++) {
      if (options.get(i).startsWith(JobCommand.RESULT + "=")) {
        return options.get(i).substring(JobCommand.RESULT.length() + 1);
      } else if (options.get(i).equals(JobCommand.RESULT) && i + 1 < options.size()) {
        return options.get(i + 1);
      }
    }
    return "";
  }
}
