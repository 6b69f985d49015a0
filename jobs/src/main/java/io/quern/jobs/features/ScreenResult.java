package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.features.screen.Verdict;
import io.quern.jobs.run.JobContext;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Scores, predictions and models, held on the driver. */
@PublicApi
public final class ScreenResult {
  private final JobContext context;
  final Verdict verdict;

  ScreenResult(JobContext context, Verdict verdict) {
    this.context = context;
    this.verdict = verdict;
  }

  /** The table {@code scores}: fold, metric, value. */
  public Dataset<Row> scores() {
    return verdict.scores.table().dataset(context);
  }

  /** The table {@code predictions}: id, fold, target, prediction. */
  public Dataset<Row> predictions() {
    return verdict.scores.predictions(verdict.data.labels().ids).dataset(context);
  }

  /** The table {@code importance}: a row for each feature. */
  public Dataset<Row> importance() {
    return verdict.importance.table(verdict.names).dataset(context);
  }

  /** The table {@code masks}: fold, tree, features. */
  public Dataset<Row> masks() {
    return verdict.maskTable().dataset(context);
  }

  /** The table {@code features}, as {@link Bundle} writes it. */
  public Dataset<Row> features() {
    return verdict.data.layout().table().dataset(context);
  }

  /** Each model in LightGBM's text format, by the name of its fold. */
  public Map<String, String> models() {
    return verdict.models();
  }

  /** The figures of the manifest's summary. A metric there is its mean over the folds. */
  public Map<String, Object> summary() {
    return verdict.summary();
  }

  /** Leaks are among them. */
  public List<String> warnings() {
    return context.warnings();
  }
}
