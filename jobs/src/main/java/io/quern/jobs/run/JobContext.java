package io.quern.jobs.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOFunction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What a job has on the driver: Spark, the file systems, and a place for progress and warnings.
 * Spark starts on first use, and Spark SQL, which costs seconds more, only if it is asked for.
 */
public final class JobContext {
  private static final String DESCRIPTION = "spark.job.description";

  private final Supplier<JavaSparkContext> sparkStarter;
  private final Supplier<SparkSession> sqlStarter;
  private final Storage storage;
  private final Progress progress;
  private final List<String> warnings = new ArrayList<>();
  private @Nullable JavaSparkContext spark;
  private @Nullable SparkSession sql;

  public JobContext(
      Supplier<JavaSparkContext> sparkStarter,
      Supplier<SparkSession> sqlStarter,
      Storage storage,
      Progress progress) {
    this.sparkStarter = sparkStarter;
    this.sqlStarter = sqlStarter;
    this.storage = storage;
    this.progress = progress;
  }

  /**
   * Runs a job for another Spark program, which gets a {@link JobFailure} unwrapped and keeps its
   * own job description.
   */
  public static <T> T call(SparkSession session, IOFunction<JobContext, T> job) {
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());
    String description = spark.getLocalProperty(DESCRIPTION);
    Storage storage = new Storage(spark.hadoopConfiguration());
    try {
      return job.apply(new JobContext(() -> spark, () -> session, storage, Progress.silent()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (Exception e) { // Scala throws SparkException without declaring it.
      JobFailure failure = JobFailure.within(e).orElse(null);
      if (failure != null) {
        throw failure;
      }
      throw e;
    } finally {
      spark.setLocalProperty(DESCRIPTION, description);
    }
  }

  public JavaSparkContext spark() {
    if (spark == null) {
      spark = sparkStarter.get();
    }
    return spark;
  }

  public SparkSession sql() {
    if (sql == null) {
      spark();
      sql = sqlStarter.get();
    }
    return sql;
  }

  public Storage storage() {
    return storage;
  }

  /** How many tasks can run at once. */
  public int parallelism() {
    return spark().defaultParallelism();
  }

  /** The value of the Spark setting {@code spark.quern.NAME}, a size such as {@code 64m}. */
  public long sizeSetting(String name, long otherwise) {
    return spark().sc().conf().getSizeAsBytes("spark.quern." + name, otherwise);
  }

  /** Names the work that follows, for the user, the Spark UI and the manifest's timings. */
  public void phase(String name) {
    spark().setLocalProperty(DESCRIPTION, name);
    progress.phase(name);
  }

  /** Tells the user something, now and in the manifest and report. It must hold no row values. */
  public void warn(String warning) {
    String hidden = Secrets.hide(warning);
    if (!warnings.contains(hidden)) {
      warnings.add(hidden);
      progress.say("Warning: " + hidden);
    }
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}
