package io.quern.jobs.command;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Progress;
import io.quern.jobs.run.SqlSettings;
import io.quern.jobs.run.Storage;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Starts Spark for a command, with the settings that results depend on. */
final class SparkRuntime implements AutoCloseable {
  // These log each failed task with its stack trace; the command reports the cause once.
  private static final List<String> TASK_FAILURE_LOGGERS =
      List.of(
          "org.apache.spark.executor.Executor",
          "org.apache.spark.scheduler.TaskSetManager",
          "org.apache.spark.sql.execution.datasources.FileFormatWriter",
          "org.apache.spark.util.Utils");

  private final SparkConf conf = new SparkConf();
  private final Storage storage;
  private final Progress progress;
  private @Nullable SparkContext started;
  private boolean owned;

  SparkRuntime(Progress progress) {
    this.progress = progress;
    Configuration hadoop = new Configuration();
    for (Tuple2<String, String> setting : conf.getAllWithPrefix("spark.hadoop.")) {
      hadoop.set(setting._1(), setting._2());
    }
    this.storage = new Storage(hadoop);
  }

  Storage storage() {
    return storage;
  }

  void setVerbose(boolean verbose) {
    conf.log(); // Spark installs its default logging on first use, which would undo what follows.
    Configurator.setRootLevel(verbose ? Level.INFO : Level.ERROR);
    if (!verbose) {
      TASK_FAILURE_LOGGERS.forEach(logger -> Configurator.setLevel(logger, Level.OFF));
      // It says why a job waits for executors.
      Configurator.setLevel("org.apache.spark.scheduler.TaskSchedulerImpl", Level.WARN);
    }
  }

  JobContext context(String job) {
    return new JobContext(() -> start(job), SparkRuntime::sql, storage, progress);
  }

  private JavaSparkContext start(String job) {
    // spark-submit names an application after its class unless the user chose a name.
    if (conf.get("spark.app.name", "io.quern.").startsWith("io.quern.")) {
      conf.setAppName("quern " + job);
    }
    conf.set("spark.ui.showConsoleProgress", "false");
    owned = SparkEnv.get() == null;
    started = SparkContext.getOrCreate(conf);
    started.addSparkListener(progress);
    return JavaSparkContext.fromSparkContext(started);
  }

  private static SparkSession sql() {
    SparkSession.Builder session =
        SparkSession.builder().config("spark.sql.datetime.java8API.enabled", true);
    SqlSettings.PINNED.forEach(session::config);
    return session.getOrCreate();
  }

  /** Stops Spark, unless it was running before this command. */
  @Override
  public void close() {
    if (started != null) {
      started.removeSparkListener(progress);
      if (owned) {
        started.stop();
      }
    }
  }
}
