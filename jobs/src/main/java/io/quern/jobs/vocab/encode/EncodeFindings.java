package io.quern.jobs.vocab.encode;

import io.quern.core.text.LineEncoder;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.vocab.corpus.Corpus;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The summary and report of {@code encode}, from the counters of its tasks. */
public final class EncodeFindings {
  private EncodeFindings() {}

  public static Outcome.Findings of(
      JobContext context, Corpus corpus, WordEncoding encoding, long[] totals) {
    long[] lengths = Arrays.copyOfRange(totals, EncodingTask.LENGTHS, totals.length);
    long rows = Arrays.stream(lengths).sum();
    long tokens = totals[EncodingTask.KNOWN] + totals[EncodingTask.UNKNOWN];
    double unknownRate = (double) totals[EncodingTask.UNKNOWN] / Math.max(1, tokens);

    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("rows", rows);
    summary.put("tokens", tokens);
    summary.put("unknown_tokens", totals[EncodingTask.UNKNOWN]);
    summary.put("unknown_rate", unknownRate);
    summary.put("vocabulary_size", encoding.size());
    if (encoding.unknownId() != LineEncoder.DROP) {
      summary.put("unknown_id", encoding.unknownId());
    }
    corpus
        .skipped(context, totals[EncodingTask.INVALID], totals[EncodingTask.TOO_LONG])
        .addTo(summary);
    return new Outcome.Findings(
        summary,
        () ->
            new Report("Encoded corpus")
                .figure("Rows", rows)
                .figure("Tokens", tokens)
                .figure("Unknown", Values.percent(unknownRate))
                .figure("Vocabulary", encoding.size())
                .chart(
                    "Row lengths",
                    "A row with no ids was blank, or held only unknown words.",
                    chart(lengths)));
  }

  private static Chart chart(long[] lengths) {
    int used =
        IntStream.range(0, lengths.length).filter(bits -> lengths[bits] > 0).max().orElse(0) + 1;
    List<String> ranges =
        IntStream.range(0, used)
            .mapToObj(bits -> bits < 2 ? "" + bits : (1 << (bits - 1)) + "–" + ((1L << bits) - 1))
            .toList();
    return Chart.columns("Ids in a row", ranges, Chart.Axis.linear("Rows"))
        .bars("Rows", Arrays.stream(lengths, 0, used).asDoubleStream().toArray());
  }
}
