package io.quern.jobs.outline;

import static java.util.Comparator.comparing;

import io.quern.jobs.outline.Finding.Figures;
import io.quern.jobs.outline.Finding.Summary;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The page of an {@code outline} run: all graphs in a table, then each one's repeats. */
final class OutlineReport {
  /** More charts than this make the page slow to open. */
  static final int MOST_DRAWN = 30;

  private static final int MOST_LISTED = 1000;

  /** Light enough for dark labels. */
  private static final List<String> COLOURS =
      List.of(
          "#8fb8e0", "#f5b971", "#86cfb2", "#e9999f", "#b5b0df", "#d9c589", "#f0a8cf", "#b0d685",
          "#8ed3de", "#d2ab95");

  private static final String RUN_COLOUR = "#d9dee4";
  private static final int LEVEL_HEIGHT = 24;
  private static final int MARGINS = 90;

  /** The share of the chart's width that one character of a label takes. */
  private static final double CHARACTER_SHARE = 0.0072;

  private OutlineReport() {}

  static Report of(OutlineResult result) {
    List<Summary> searched =
        result.searched().stream().sorted(comparing(graph -> -graph.figures().ops())).toList();
    Report report = new Report("Repeated subgraphs");
    report
        .figure("Graphs", searched.size())
        .figure("Ops", result.sum(Figures::ops))
        .figure("Ops and calls stored", result.sum(Figures::stored))
        .figure("Blocks", result.sum(Figures::matches))
        .figure("Value left", share(result.left(), result.total()));
    report.table(
        "Graphs",
        "Each block is stored once and called wherever it occurs. Left is the value of what is then stored, calls included."
            + (searched.size() > MOST_DRAWN
                ? " The " + MOST_DRAWN + " largest are drawn below; the tables hold all."
                : ""),
        List.of("Graph", "Ops", "Stored", "Blocks", "Total value", "Left", "Share left"),
        searched.stream().limit(MOST_LISTED).map(OutlineReport::row).toList());
    if (!result.skippedGraphs().isEmpty()) {
      report.table(
          "Skipped graphs",
          "These were not searched.",
          List.of("Graph", "Reason"),
          result.skippedGraphs().stream()
              .limit(MOST_LISTED)
              .map(graph -> List.<Object>of(graph.graph(), graph.fault()))
              .toList());
    }
    for (Summary graph : searched) {
      if (graph.sketch() != null) {
        draw(report, graph, graph.sketch());
      }
    }
    return report;
  }

  private static List<Object> row(Summary graph) {
    Figures figures = graph.figures();
    return List.of(
        graph.graph(),
        figures.ops(),
        figures.stored(),
        figures.matches(),
        figures.total(),
        figures.left(),
        share(figures.left(), figures.total()));
  }

  private static void draw(Report report, Summary graph, Sketch sketch) {
    Figures figures = graph.figures();
    if (sketch.blocks().isEmpty()) {
      report.text(
          graph.graph(),
          "Nothing in its "
              + Texts.count(figures.ops(), "op")
              + " repeats enough to pay for a call.");
      return;
    }
    String order =
        graph.notes().contains(Finding.Note.RESCHEDULED) ? "The new schedule" : "The schedule";
    report.chart(
        graph.graph(),
        order
            + " runs from left to right, and each bar holds the bars under it. A colour is one block; grey ones only repeat another."
            + (sketch.complete() ? "" : " The shortest blocks are not drawn."),
        icicle(figures.ops(), sketch));
    report.table(
        "Blocks of " + graph.graph(),
        (sketch.blocks().size() < figures.matches()
                ? "The " + sketch.blocks().size() + " that save most. "
                : "")
            + "A block's saving leaves out what the blocks inside it save.",
        List.of("Block", "Ops", "Windows", "Saving", "Op types"),
        sketch.blocks().stream()
            .map(
                block ->
                    List.<Object>of(
                        block.name(),
                        block.length(),
                        block.count(),
                        block.saving(),
                        block.opTypes()))
            .toList());
  }

  /** Marked areas on an empty plot, which ECharts can draw and zoom from data alone. */
  private static Chart icicle(int ops, Sketch sketch) {
    Map<String, String> colours = new HashMap<>();
    List<Object> areas = new ArrayList<>();
    int levels = 1;
    for (Sketch.Window window : sketch.windows()) {
      String colour =
          window.run()
              ? RUN_COLOUR
              : colours.computeIfAbsent(
                  window.name(), unused -> COLOURS.get(colours.size() % COLOURS.size()));
      boolean fits = window.end() - window.start() > CHARACTER_SHARE * ops * window.name().length();
      areas.add(
          List.of(
              Map.of(
                  "name",
                  window.name(),
                  "coord",
                  List.of(window.start(), window.depth()),
                  "itemStyle",
                  Map.of("color", colour),
                  "label",
                  Map.of("show", fits)),
              Map.of("coord", List.of(window.end(), window.depth() + 1))));
      levels = Math.max(levels, window.depth() + 1);
    }
    Map<String, Object> label = Map.of("position", "inside", "color", "#1b2430", "fontSize", 11);
    Map<String, Object> marks =
        Map.of(
            "data", areas,
            "label", label,
            "itemStyle", Map.of("borderColor", "#fff", "borderWidth", 0.5),
            "emphasis", Map.of("disabled", true),
            "tooltip", Map.of("formatter", "{b}"));
    return Chart.blank(MARGINS + LEVEL_HEIGHT * levels)
        .set("grid", Map.of("top", 8, "bottom", 82, "left", 24, "right", 24, "containLabel", false))
        .set(
            "xAxis",
            Map.of(
                "min",
                0,
                "max",
                ops,
                "minInterval",
                1,
                "splitLine",
                Map.of("show", false),
                "axisLine",
                Map.of("onZero", false)))
        .set("xAxis", Map.of("name", "Position", "nameLocation", "middle", "nameGap", 26))
        .set("yAxis", Map.of("min", 0, "max", levels, "inverse", true, "show", false))
        .set(
            "dataZoom",
            Map.of(
                "type",
                "slider",
                "filterMode",
                "none",
                "height",
                16,
                "bottom",
                14,
                "showDataShadow",
                false,
                "brushSelect",
                false,
                "labelPrecision",
                0))
        .series(Map.of("type", "line", "data", List.of(), "markArea", marks));
  }

  private static String share(double part, double whole) {
    return Values.percent(whole == 0 ? 1 : part / whole);
  }
}
