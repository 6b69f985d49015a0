package io.quern.jobs.vocab;

import io.quern.core.text.LineEncoder;
import io.quern.core.text.WordList;
import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.report.Chart;
import io.quern.jobs.report.Report;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "encode", description = "Turns a corpus into arrays of word ids.")
public final class EncodeCommand extends PublishingCommand {
  // Only for the memory check, which comes before the words are read.
  private static final int TYPICAL_WORD_BYTES = 12;

  @Mixin InputOptions input = new InputOptions();
  @Mixin CorpusOptions text = new CorpusOptions();

  @Option(
      names = "--vocab",
      required = true,
      paramLabel = "DIR",
      description = "The output of a vocab run. Its tokenizer is used.")
  String vocab = "";

  @Option(
      names = "--unknown",
      paramLabel = "drop|unk",
      description =
          "Drop unknown words (the default), or write <UNK>'s id or else the vocabulary's size.")
  EncodeOptions.Unknown unknown = EncodeOptions.Unknown.DROP;

  @Option(
      names = "--keep",
      paramLabel = "COLUMNS",
      description = "Columns of a table to copy into each row.")
  List<String> keep = new ArrayList<>();

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    PublishedRun vocabulary = sources.earlierRun("--vocab", vocab, VocabCommand.NAME);
    InputOptions.Input located = input.locate(context, sources);
    Encode.requireDistinctSources(located.files());
    EncodeOptions options = EncodeOptions.builder().unknown(unknown).keep(keep).build();
    return draft -> {
      Corpus corpus = text.open(located, keep);
      context.phase("Reading the vocabulary");
      WordList words = read(vocabulary);
      EncodeResult result =
          Encode.run(context, corpus, VocabCommand.tokenizerOf(vocabulary), words, options);
      long rows = draft.write(Encode.TABLE, result.schema, result.rows);
      long[] totals = result.tally.totals();
      Map<String, Object> summary = summary(rows, totals, words.size(), result.unknownId);
      corpus
          .skipped(context, totals[EncodingTask.INVALID], totals[EncodingTask.TOO_LONG])
          .addTo(summary);
      return new Outcome(summary, report(rows, totals, words.size()));
    };
  }

  /** The table's files hold the words in the order of their ids. */
  private static WordList read(PublishedRun run) throws IOException {
    long size = run.rows(Vocabulary.TABLE);
    Memory.requireOnDriver(
        VocabularySize.driverBytes(size, TYPICAL_WORD_BYTES * size), Texts.count(size, "word"), "");
    WordList words = new WordList();
    StructType word = new StructType(new StructField[] {Vocabulary.SCHEMA.apply("word")});
    run.read(Vocabulary.TABLE, word, row -> words.add(row.getString(0), 0));
    return words.slice(0, words.size());
  }

  private static Map<String, Object> summary(long rows, long[] totals, int size, int unknownId) {
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("rows", rows);
    summary.put("tokens", totals[EncodingTask.KNOWN] + totals[EncodingTask.UNKNOWN]);
    summary.put("unknown_tokens", totals[EncodingTask.UNKNOWN]);
    summary.put("unknown_rate", unknownRate(totals));
    summary.put("vocabulary_size", size);
    if (unknownId != LineEncoder.DROP) {
      summary.put("unknown_id", unknownId);
    }
    return summary;
  }

  private static Report report(long rows, long[] totals, int size) {
    double[] lengths =
        Arrays.stream(totals, EncodingTask.LENGTHS, totals.length).asDoubleStream().toArray();
    int used =
        IntStream.range(0, lengths.length).filter(bits -> lengths[bits] > 0).max().orElse(0) + 1;
    List<String> ranges =
        IntStream.range(0, used)
            .mapToObj(bits -> bits < 2 ? "" + bits : (1 << (bits - 1)) + "–" + ((1L << bits) - 1))
            .toList();
    return new Report("Encoded corpus")
        .figure("Rows", rows)
        .figure("Tokens", totals[EncodingTask.KNOWN] + totals[EncodingTask.UNKNOWN])
        .figure("Unknown", Values.percent(unknownRate(totals)))
        .figure("Vocabulary", size)
        .chart(
            "Row lengths",
            "A row with no ids was blank, or held only unknown words.",
            Chart.columns("Ids in a row", ranges, Chart.Axis.linear("Rows"))
                .bars("Rows", Arrays.copyOf(lengths, used)));
  }

  private static double unknownRate(long[] totals) {
    return (double) totals[EncodingTask.UNKNOWN]
        / Math.max(1, totals[EncodingTask.KNOWN] + totals[EncodingTask.UNKNOWN]);
  }
}
