package io.quern.jobs.features.screen;

import io.quern.core.judge.Ranking;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.run.Texts;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The ROC curve and the calibration curve of predicted chances. */
public final class ClassCharts {
  /** More curves than this cannot be told apart. */
  static final int CURVES_SHOWN = 10;

  /** A band of this many rows gives no single row's value away. */
  static final int ROWS_IN_BAND = 20;

  private static final int ROC_STEPS = 200;
  private static final int CALIBRATION_BANDS = 10;

  private ClassCharts() {}

  /** Draws a curve for each ranking, under its name. */
  public static void roc(Report report, String text, Map<String, Ranking> rankings) {
    Chart chart =
        Chart.plot(
            Chart.Axis.linear("False positive rate"), Chart.Axis.linear("True positive rate"));
    rankings.forEach(
        (name, ranking) -> {
          double[] rates = ranking.roc(ROC_STEPS);
          if (!Double.isNaN(rates[0])) {
            chart.line(
                name,
                IntStream.rangeClosed(0, ROC_STEPS)
                    .mapToObj(step -> new double[] {step / (double) ROC_STEPS, rates[step]})
                    .toArray(double[][]::new));
          }
        });
    report.chart("ROC curve", text, chart.guide("Chance", new double[][] {{0, 0}, {1, 1}}));
  }

  public static void calibration(Report report, Map<String, Ranking> rankings) {
    Chart chart =
        Chart.plot(Chart.Axis.linear("Predicted chance"), Chart.Axis.linear("Share in the class"));
    double highest = 0;
    for (Map.Entry<String, Ranking> each : rankings.entrySet()) {
      double[][] points = each.getValue().calibration(CALIBRATION_BANDS, ROWS_IN_BAND);
      chart.series(Map.of("type", "line", "name", each.getKey(), "data", points));
      highest =
          Math.max(highest, Arrays.stream(points).flatMapToDouble(Arrays::stream).max().orElse(0));
    }
    report.chart(
        "Calibration",
        "Rows in equal groups by their predicted chance. On the dashed line, a chance of 30% comes true for 30% of rows.",
        chart.guide("Calibrated", new double[][] {{0, 0}, {highest, highest}}));
  }

  /** The first classes' rankings by name; with one output, that of class 1. */
  public static Map<String, Ranking> byClass(
      List<String> classes, int outputs, IntFunction<Ranking> ofOutput) {
    Map<String, Ranking> rankings = new LinkedHashMap<>();
    for (int output = 0; output < Math.min(CURVES_SHOWN, outputs); output++) {
      rankings.put("Class " + classes.get(outputs == 1 ? 1 : output), ofOutput.apply(output));
    }
    return rankings;
  }

  /** Says which classes the curves are of. */
  public static String describe(List<String> classes, int outputs) {
    return outputs == 1
        ? "The positive class is %s.".formatted(Texts.quote(classes.get(1)))
        : "Each class against the rest." + firstOf(outputs);
  }

  static String firstOf(int curves) {
    return curves > CURVES_SHOWN ? " The first %d curves are shown.".formatted(CURVES_SHOWN) : "";
  }
}
