package io.quern.jobs.vocab.words;

import io.quern.core.text.CountHistogram;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Chart.Axis;
import io.quern.jobs.report.Report;
import io.quern.jobs.report.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The page of a {@code vocab} run, drawn from the histogram. It names no word of the corpus. */
final class VocabReport {
  // Ranks this far apart look like a smooth curve on a log axis.
  private static final double RANK_STEP = 1.04;
  private static final List<Long> MIN_COUNTS = List.of(1L, 2L, 3L, 5L, 10L, 20L, 50L, 100L, 1000L);

  /** The word of one rank, and the percentage of tokens that the words up to it cover. */
  private record Point(long rank, long count, double covered) {}

  private VocabReport() {}

  static Report of(CodedWords result, Map<String, Object> summary) {
    CountHistogram histogram = result.counts().histogram();
    Vocabulary vocabulary = result.vocabulary();
    long tokens = histogram.tokens();
    long keptTokens = vocabulary.tokens();
    List<Point> all = sample(histogram, vocabulary.size());
    List<Point> kept = all.stream().filter(point -> point.rank() <= vocabulary.size()).toList();
    List<Point> cut = all.stream().filter(point -> point.rank() >= vocabulary.size()).toList();
    int[] codeLengths = vocabulary.codeLengthsByRank();
    String meanLength = Values.show(summary.get("mean_code_length"));
    String entropy = Values.show(summary.get("entropy"));

    return new Report("Vocabulary")
        .figure("Tokens", tokens)
        .figure("Distinct words", histogram.words())
        .figure("Kept words", vocabulary.size())
        .figure("Tokens covered", Values.percent((double) keptTokens / tokens))
        .figure("Mean code, bits", meanLength)
        .figure("Entropy, bits", entropy)
        .chart(
            "Rank and frequency",
            "Natural text falls along a nearly straight line. Flat steps at the top are a sign of repeated boilerplate.",
            byRank(Axis.logarithmic("Count"))
                .line("Kept", curve(kept, Point::count))
                .guide("Cut", curve(cut, Point::count)))
        .chart(
            "Coverage by vocabulary size",
            "The share of all tokens that the commonest words account for.",
            byRank(Axis.linear("Tokens covered, %"))
                .set("yAxis", Map.of("max", 100))
                .line("Kept", curve(kept, Point::covered))
                .guide("Cut", curve(cut, Point::covered)))
        .chart(
            "Code length against entropy",
            "A kept token takes %s bits on average. No code can beat the entropy, %s bits; a balanced tree would take about %s."
                .formatted(meanLength, entropy, Values.show(log2(vocabulary.size()))),
            byRank(Axis.linear("Bits"))
                .line("Huffman code", curve(kept, point -> codeLengths[(int) point.rank() - 1]))
                .guide(
                    "Information, -log2 p",
                    curve(kept, point -> log2((double) keptTokens / point.count()))))
        .table(
            "Other thresholds",
            "What each --min-count would keep.",
            List.of("--min-count", "Words", "Tokens covered, %"),
            thresholds(histogram));
  }

  private static Chart byRank(Axis y) {
    return Chart.plot(Axis.logarithmic("Rank"), y).set("xAxis", Map.of("min", 1));
  }

  /** Points at ranks spread on a log scale, with the last kept rank and the last of all. */
  private static List<Point> sample(CountHistogram histogram, long lastKept) {
    double tokens = (double) histogram.tokens();
    long last = histogram.words();
    List<Point> points = new ArrayList<>();
    long rank = 1;
    long wordsBefore = 0;
    long tokensBefore = 0;
    for (CountHistogram.Level level : histogram.levels()) {
      while (rank <= wordsBefore + level.words()) {
        points.add(
            new Point(
                rank,
                level.count(),
                100 * ((tokensBefore + (rank - wordsBefore) * level.count()) / tokens)));
        long stop = rank < lastKept ? lastKept : last;
        rank = Math.max(rank + 1, Math.min(stop, (long) (rank * RANK_STEP)));
      }
      wordsBefore += level.words();
      tokensBefore += level.words() * level.count();
    }
    return points;
  }

  private static List<List<Object>> thresholds(CountHistogram histogram) {
    List<CountHistogram.Level> levels = histogram.levels();
    double tokens = (double) histogram.tokens();
    List<List<Object>> rows = new ArrayList<>();
    for (long minCount : MIN_COUNTS) {
      List<CountHistogram.Level> kept =
          levels.stream().filter(level -> level.count() >= minCount).toList();
      if (!kept.isEmpty()) {
        long covered = kept.stream().mapToLong(level -> level.count() * level.words()).sum();
        rows.add(
            List.of(
                minCount,
                kept.stream().mapToLong(CountHistogram.Level::words).sum(),
                100 * (covered / tokens)));
      }
    }
    return rows;
  }

  private static double[][] curve(List<Point> points, ToDoubleFunction<Point> y) {
    return points.stream()
        .map(point -> new double[] {(double) point.rank(), y.applyAsDouble(point)})
        .toArray(double[][]::new);
  }

  private static double log2(double value) {
    return StrictMath.log(value) / StrictMath.log(2);
  }
}
