package io.quern.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.jobs.command.Emergencies;
import io.quern.jobs.command.Invocation;
import io.quern.jobs.run.Progress;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** The jar's entry point: picks the job and owns the exit status. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Locale.setDefault(Locale.ROOT);
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    Invocation invocation = invocation(out, err);
    Emergencies.watch(invocation);
    int status = invocation.run(List.of(arguments));
    out.flush();
    err.flush();
    // YARN takes any System.exit, even with 0, for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }

  /** Runs a command line in this process, on the running Spark if there is one. */
  public static int run(List<String> arguments, PrintWriter out, PrintWriter err) {
    int status = invocation(out, err).run(arguments);
    out.flush();
    err.flush();
    return status;
  }

  private static Invocation invocation(PrintWriter out, PrintWriter err) {
    // Java cannot tell whether standard error is a terminal, so the launcher says.
    Progress progress =
        Boolean.getBoolean("quern.terminal") ? Progress.bar(err) : Progress.lines(err);
    return new Invocation(Jobs.ALL, out, err, progress);
  }
}
