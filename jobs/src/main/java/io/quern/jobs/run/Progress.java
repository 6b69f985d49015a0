package io.quern.jobs.run;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Shows and times a job's phases: a bar on a terminal, plain lines in a log. */
public final class Progress extends SparkListener {
  private static final int BAR_WIDTH = 30;
  private static final long LOG_EVERY_NANOS = 30_000_000_000L;
  private static final String ERASE_LINE = "\r\033[K";

  private final PrintWriter out;
  private final Consumer<String> warnings;
  private final boolean terminal;
  private final Map<String, Double> seconds = new LinkedHashMap<>();
  private String phase = "Starting";
  private String lighterWay = "";
  private long phaseStart = System.nanoTime();
  private long lastLine = phaseStart;
  private int stage = -1;
  private int tasks;
  private int tasksDone;

  private Progress(PrintWriter out, boolean terminal, @Nullable Consumer<String> warnings) {
    this.warnings = warnings != null ? warnings : warning -> say("Warning: " + warning);
    this.out = out;
    this.terminal = terminal;
  }

  public static Progress bar(PrintWriter out) {
    return new Progress(out, true, null);
  }

  public static Progress lines(PrintWriter out) {
    return new Progress(out, false, null);
  }

  /** Shows nothing, and logs warnings through SLF4J. */
  public static Progress logged() {
    return new Progress(
        new PrintWriter(Writer.nullWriter()), false, LoggerFactory.getLogger("io.quern")::warn);
  }

  /** Shows nothing, for a caller that asks for the phase and the warnings itself. */
  public static Progress silent() {
    return new Progress(new PrintWriter(Writer.nullWriter()), false, warning -> {});
  }

  public void warn(String warning) {
    warnings.accept(warning);
  }

  public synchronized void phase(String name) {
    recordTime();
    phase = name;
    lighterWay = "";
    stage = -1;
    lastLine = phaseStart;
    show(name);
  }

  public synchronized String phase() {
    return phase;
  }

  /** Says in a sentence how the user could spare this phase, should it run out of memory. */
  public synchronized void lighterWay(String sentence) {
    lighterWay = sentence;
  }

  public synchronized String lighterWay() {
    return lighterWay;
  }

  /** Prints a line that stays. */
  public synchronized void say(String line) {
    out.println(terminal ? ERASE_LINE + line : line);
    out.flush();
  }

  /** The seconds spent in each phase so far. */
  public synchronized Map<String, Double> timings() {
    recordTime();
    Map<String, Double> rounded = new LinkedHashMap<>();
    seconds.forEach((name, time) -> rounded.put(name, Math.round(time * 1000) / 1000.0));
    return rounded;
  }

  /** Takes the bar off the screen. */
  public synchronized void finish() {
    stage = -1;
    if (terminal) {
      show("");
    }
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted event) {
    stage = event.stageInfo().stageId();
    tasks = event.stageInfo().numTasks();
    tasksDone = 0;
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    if (event.stageId() != stage || !event.taskInfo().successful() || tasksDone == tasks) {
      return;
    }
    tasksDone++;
    if (terminal) {
      int filled = (int) ((long) BAR_WIDTH * tasksDone / tasks);
      String bar = "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled);
      show("%s [%s] %d/%d".formatted(phase, bar, tasksDone, tasks));
    } else if (System.nanoTime() - lastLine > LOG_EVERY_NANOS) {
      lastLine = System.nanoTime();
      show("%s: %d of %d tasks".formatted(phase, tasksDone, tasks));
    }
  }

  private void show(String line) {
    out.print(terminal ? ERASE_LINE + line : line + System.lineSeparator());
    out.flush();
  }

  private void recordTime() {
    long now = System.nanoTime();
    seconds.merge(phase, (now - phaseStart) / 1e9, Double::sum);
    phaseStart = now;
  }
}
