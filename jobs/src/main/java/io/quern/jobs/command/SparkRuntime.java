package io.quern.jobs.command;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Progress;
import io.quern.jobs.run.SqlSettings;
import io.quern.jobs.run.Storage;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Starts Spark for a command, with the settings that results depend on. */
final class SparkRuntime implements AutoCloseable {
  // Spark logs each failure many times, with stack traces, and the command reports its cause once.
  // These few say why a job waits for executors, or why the cluster ended it.
  private static final Map<String, Level> STILL_LOGGED =
      Map.of(
          "org.apache.spark.scheduler.TaskSchedulerImpl", Level.WARN,
          "org.apache.spark.scheduler.cluster", Level.ERROR,
          "org.apache.spark.deploy", Level.ERROR,
          "io.quern", Level.ERROR);

  private final SparkConf conf = new SparkConf();
  private final Storage storage;
  private final Progress progress;
  private volatile @Nullable SparkContext started;
  private volatile boolean owned;
  private boolean verbose;

  SparkRuntime(Progress progress) {
    this.progress = progress;
    // As Spark makes it, with the AWS_* variables, but without starting Spark.
    Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
    for (Tuple2<String, String> setting : conf.getAllWithPrefix("spark.sql.")) {
      hadoop.set("spark.sql." + setting._1(), setting._2());
    }
    this.storage = new Storage(hadoop);
  }

  Storage storage() {
    return storage;
  }

  void setVerbose(boolean verbose) {
    conf.log(); // Spark installs its default logging on first use, which would undo what follows.
    this.verbose = verbose;
    Configurator.setRootLevel(verbose ? Level.INFO : Level.FATAL);
    if (!verbose) {
      Configurator.setLevel(STILL_LOGGED);
    }
  }

  boolean isVerbose() {
    return verbose;
  }

  boolean isLocal() {
    return conf.get("spark.master", "local").matches("local(\\[.*)?");
  }

  /** YARN fails a driver that has no context after 100 seconds, or that ends without one. */
  boolean mustStartAtOnce() {
    return conf.get("spark.master", "").equals("yarn")
        && conf.get("spark.submit.deployMode", "").equals("cluster");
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
    if (isLocal()) {
      // Else a task that runs out of memory ends this whole process, with no result.
      conf.setIfMissing("spark.executor.killOnFatalError.depth", "0");
    }
    owned = SparkEnv.get() == null;
    SparkContext spark = SparkContext.getOrCreate(conf);
    spark.addSparkListener(progress);
    started = spark;
    return JavaSparkContext.fromSparkContext(spark);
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
    SparkContext spark = started;
    if (spark != null) {
      spark.removeSparkListener(progress);
      if (owned) {
        spark.stop();
      }
    }
  }
}
