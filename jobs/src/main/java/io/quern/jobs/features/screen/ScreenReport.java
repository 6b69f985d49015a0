package io.quern.jobs.features.screen;

import io.quern.core.boost.LeakFinder;
import io.quern.core.boost.Metrics;
import io.quern.core.boost.Objective;
import io.quern.core.boost.Trial;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.Texts;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The page of a screen: leaks, scores, the ROC curve or residuals, and importance. */
public final class ScreenReport {
  /** More curves than this cannot be told apart. */
  private static final int CURVES_SHOWN = 10;

  private static final int FEATURES_SHOWN = 25;
  private static final int LEAKS_SHOWN = 200;
  private static final int ROC_STEPS = 200;
  private static final int RESIDUAL_BANDS = 25;

  /** A band of this many rows gives no single row's value away. */
  private static final int ROWS_IN_BAND = 20;

  private final Verdict verdict;
  private final Scores scores;
  private final Report report;

  // All scored rows together.
  private final double[] targets;
  private final double[][] predictions;

  private ScreenReport(Verdict verdict) {
    this.verdict = verdict;
    scores = verdict.scores;
    report = new Report("Predicting " + verdict.data.labels().columns.target);
    targets =
        scores.scored.stream().flatMapToDouble(fold -> Arrays.stream(fold.targets())).toArray();
    predictions =
        IntStream.range(0, scores.scored.get(0).predictions().length)
            .mapToObj(
                output ->
                    scores.scored.stream()
                        .flatMapToDouble(fold -> Arrays.stream(fold.predictions()[output]))
                        .toArray())
            .toArray(double[][]::new);
  }

  public static Report of(Verdict verdict) {
    ScreenReport page = new ScreenReport(verdict);
    page.figures();
    page.leaks();
    page.scores();
    if (verdict.scores.target.objective == Objective.REGRESSION) {
      page.residuals();
    } else {
      page.roc();
    }
    page.importance();
    return page.report;
  }

  private void figures() {
    for (String metric : scores.metricNames()) {
      report.figure(Verdict.metricName(metric), orDash(Metrics.mean(scores.values(metric))));
    }
    report
        .figure("Rows", verdict.data.table().rows())
        .figure("Features", verdict.names.size())
        .figure("Possible leaks", verdict.leaks.size());
  }

  private void leaks() {
    String rule =
        "Every feature is tried alone, and the %d most important in pairs, against a held-out %s of %s."
            .formatted(
                LeakFinder.PAIRED,
                scores.target.objective == Objective.REGRESSION ? "R²" : "AUC",
                LeakFinder.THRESHOLD);
    if (verdict.leaks.isEmpty()) {
      report.text("Leakage", rule + " None reaches it.");
      return;
    }
    report.table(
        "Leakage",
        rule
            + " These reach it. Drop any that is not known before the target is, and screen again.",
        List.of("Features", "Metric", "Held-out score"),
        verdict.leaks.stream()
            .limit(LEAKS_SHOWN)
            .map(
                leak ->
                    List.<Object>of(
                        String.join(" with ", verdict.namesOf(leak)),
                        Verdict.metricName(leak.metric()),
                        leak.score()))
            .toList());
  }

  private void scores() {
    List<String> header = new ArrayList<>(List.of("Fold", "Rows"));
    scores.metricNames().forEach(metric -> header.add(Verdict.metricName(metric)));
    List<List<Object>> rows = new ArrayList<>();
    for (Scores.Fold fold : scores.scored) {
      List<Object> row = new ArrayList<>(List.of(fold.name(), fold.rows().length));
      fold.metrics().values().forEach(value -> row.add(orDash(value)));
      rows.add(row);
    }
    report.table(
        "Scores by fold",
        "Each fold is scored by a model that did not learn from it. " + baseline(),
        header,
        rows);
  }

  /** What a model with no features would score. */
  private String baseline() {
    if (scores.target.objective == Objective.REGRESSION) {
      return "Always predicting the mean gives an RMSE of %s."
          .formatted(Values.show(Math.sqrt(Metrics.variance(targets))));
    }
    int[] sizes = new int[scores.target.classes.size()];
    Arrays.stream(targets).forEach(target -> sizes[(int) target]++);
    return "Always predicting the commonest class gives an accuracy of %s and an AUC of 0.5."
        .formatted(Values.show(Arrays.stream(sizes).max().orElseThrow() / (double) targets.length));
  }

  private void roc() {
    Chart chart =
        Chart.plot(
            Chart.Axis.linear("False positive rate"), Chart.Axis.linear("True positive rate"));
    List<String> classes = scores.target.classes;
    String text;
    if (scores.target.objective == Objective.BINARY) {
      text = "The positive class is %s.".formatted(Texts.quote(classes.get(1)));
      scores.scored.stream()
          .limit(CURVES_SHOWN)
          .forEach(
              fold ->
                  curve(chart, "Fold " + fold.name(), fold.targets(), 1, fold.predictions()[0]));
    } else {
      text = "Each class against the rest, over all folds.";
      for (int positive = 0; positive < Math.min(CURVES_SHOWN, classes.size()); positive++) {
        curve(chart, classes.get(positive), targets, positive, predictions[positive]);
      }
    }
    int curves =
        scores.target.objective == Objective.BINARY ? scores.scored.size() : classes.size();
    text += curves > CURVES_SHOWN ? " The first %d curves are shown.".formatted(CURVES_SHOWN) : "";
    report.chart("ROC curve", text, chart.guide("Chance", new double[][] {{0, 0}, {1, 1}}));
  }

  private static void curve(
      Chart chart, String name, double[] targets, int positive, double[] chances) {
    double[] rates = Metrics.roc(targets, positive, chances, ROC_STEPS);
    if (!Double.isNaN(rates[0])) {
      chart.line(
          name,
          IntStream.rangeClosed(0, ROC_STEPS)
              .mapToObj(step -> new double[] {step / (double) ROC_STEPS, rates[step]})
              .toArray(double[][]::new));
    }
  }

  private void residuals() {
    double[] predicted = predictions[0];
    int[] order = IntStream.range(0, targets.length).toArray();
    IntArrays.mergeSort(order, (a, b) -> Double.compare(predicted[a], predicted[b]));
    int bands = Math.max(1, Math.min(RESIDUAL_BANDS, order.length / ROWS_IN_BAND));
    double[][][] lines = new double[3][bands][];
    for (int band = 0; band < bands; band++) {
      int[] rows =
          Arrays.copyOfRange(
              order,
              (int) ((long) band * order.length / bands),
              (int) ((band + 1L) * order.length / bands));
      double[] residuals =
          Arrays.stream(rows).mapToDouble(row -> targets[row] - predicted[row]).toArray();
      double x = Metrics.mean(Trial.pick(predicted, rows));
      double mean = Metrics.mean(residuals);
      double spread = Math.sqrt(Metrics.variance(residuals));
      for (int line = 0; line < lines.length; line++) {
        lines[line][band] = new double[] {x, mean + (line - 1) * spread};
      }
    }
    report.chart(
        "Residuals",
        "The target less its prediction, in equal groups of rows ordered by prediction. A mean away from zero is bias.",
        Chart.plot(Chart.Axis.linear("Prediction"), Chart.Axis.linear("Residual"))
            .set("xAxis", Map.of("scale", true, "axisLine", Map.of("onZero", false)))
            .line("Mean", lines[1])
            .guide("One deviation above", lines[2])
            .guide("One deviation below", lines[0]));
  }

  private void importance() {
    int[] top = verdict.importance.used().limit(FEATURES_SHOWN).toArray();
    if (top.length == 0) {
      return;
    }
    List<double[]> points = new ArrayList<>();
    for (int rank = 0; rank < top.length; rank++) {
      for (double share : verdict.importance.shares(top[rank])) {
        points.add(new double[] {100 * share, rank});
      }
    }
    report.chart(
        "Importance",
        "Each feature's share of the gain of all splits. The models use %s of %s."
            .formatted(
                Values.show(verdict.importance.used().count()),
                Texts.count(verdict.names.size(), "feature")),
        Chart.rows(
                Arrays.stream(top).mapToObj(verdict.names::get).toList(),
                Chart.Axis.linear("Share of gain, %"))
            .bars(
                "Mean",
                Arrays.stream(top)
                    .mapToDouble(feature -> 100 * verdict.importance.share(feature))
                    .toArray())
            .points("Each model", points.toArray(double[][]::new)));
  }

  private static Object orDash(double value) {
    return Double.isNaN(value) ? "–" : value;
  }
}
