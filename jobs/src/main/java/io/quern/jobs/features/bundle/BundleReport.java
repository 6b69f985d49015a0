package io.quern.jobs.features.bundle;

import io.quern.core.flock.FlockPlan;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The page of a bundle: how far it packed, and what each flock holds. */
public final class BundleReport {
  private static final int FLOCKS_SHOWN = 200;
  private static final int NAMES_SHOWN = 4;

  private record Flock(int number, List<String> names, long hotRows) {}

  private BundleReport() {}

  public static Report of(Packing packing) {
    FeaturePlan layout = packing.layout();
    List<Flock> flocks = flocks(packing);
    long rows = packing.input().rows();
    long constant =
        layout.features().size() - flocks.stream().mapToLong(flock -> flock.names.size()).sum();
    Report report =
        figures(
                "%s in %s"
                    .formatted(
                        Texts.count(layout.features().size(), "feature"),
                        Texts.count(flocks.size(), "flock")),
                layout,
                rows)
            .figure("Constant features", constant)
            .figure("Unseen levels", Objects.requireNonNull(packing.summary().get("unseen_levels")))
            .figure(
                "Cells in overflow",
                Objects.requireNonNull(packing.summary().get("overflow_cells")));

    List<Flock> shown = flocks.stream().limit(FLOCKS_SHOWN).toList();
    List<String> numbers = shown.stream().map(flock -> String.valueOf(flock.number)).toList();
    String scope =
        shown.size() < flocks.size()
            ? " The first %d flocks are shown.".formatted(FLOCKS_SHOWN)
            : "";
    return report
        .chart(
            "Features in each flock",
            "A flock is one column for features that never leave their commonest bin in the same row."
                + scope,
            Chart.columns("Flock", numbers, Chart.Axis.linear("Features"))
                .bars(
                    "Features", shown.stream().mapToDouble(flock -> flock.names.size()).toArray()))
        .table(
            "Flocks",
            "A flock is hot in a row where one of its features is outside its commonest bin."
                + scope,
            List.of("Flock", "Features", "Codes", "Hot cells per 100 rows", "Holds"),
            shown.stream()
                .map(
                    flock ->
                        List.<Object>of(
                            flock.number,
                            flock.names.size(),
                            layout.plan().codes(flock.number),
                            100.0 * flock.hotRows / rows,
                            firstNames(flock)))
                .toList());
  }

  public static Report ofUnpacking(FeaturePlan layout, long rows) {
    return figures(
            "%s unpacked".formatted(Texts.count(layout.features().size(), "feature")), layout, rows)
        .text(
            "Columns",
            "Each feature's column holds its bin. The table features gives each bin's bound or level.");
  }

  private static Report figures(String title, FeaturePlan layout, long rows) {
    return new Report(title)
        .figure("Rows", rows)
        .figure("Features", layout.features().size())
        .figure("Flocks", layout.plan().flocks());
  }

  private static List<Flock> flocks(Packing packing) {
    FlockPlan plan = packing.layout().plan();
    List<List<String>> names =
        Stream.<List<String>>generate(ArrayList::new).limit(plan.flocks()).toList();
    long[] hotRows = new long[plan.flocks()];
    for (int feature = 0; feature < packing.layout().features().size(); feature++) {
      int flock = plan.flockOf(feature);
      if (flock != FlockPlan.NO_FLOCK) {
        names.get(flock).add(packing.layout().features().get(feature).name());
        hotRows[flock] += packing.input().hotRows(feature);
      }
    }
    return IntStream.range(0, plan.flocks())
        .mapToObj(flock -> new Flock(flock, names.get(flock), hotRows[flock]))
        .toList();
  }

  private static String firstNames(Flock flock) {
    int shown = Math.min(NAMES_SHOWN, flock.names.size());
    return String.join(", ", flock.names.subList(0, shown))
        + (shown < flock.names.size() ? ", …" : "");
  }
}
