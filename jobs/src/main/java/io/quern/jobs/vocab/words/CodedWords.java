package io.quern.jobs.vocab.words;

import io.quern.core.text.CountHistogram;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.vocab.count.WordCounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A corpus's counts, and the kept words with their tree. */
public record CodedWords(WordCounts counts, Vocabulary vocabulary) {
  /** Takes the option that cut the words, for the message if none is left. */
  public static CodedWords of(JobContext context, WordCounts counts, String threshold) {
    if (counts.kept().size() == 0) {
      throw empty(counts.histogram(), threshold);
    }
    context.phase("Building the tree");
    return new CodedWords(counts, Vocabulary.of(counts.kept()));
  }

  /** The summary and the report, with no table or file yet. */
  public Outcome outcome() {
    long keptTokens = vocabulary.tokens();
    long weightedLength = vocabulary.weightedLength();
    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("tokens", counts.histogram().tokens());
    summary.put("lines", counts.lineFeeds());
    summary.put("distinct_words", counts.histogram().words());
    summary.put("kept_words", vocabulary.size());
    summary.put("kept_tokens", keptTokens);
    summary.put("weighted_length", weightedLength);
    summary.put("mean_code_length", (double) weightedLength / keptTokens);
    summary.put("entropy", vocabulary.entropy());
    summary.put("longest_code", vocabulary.longestCode());
    counts.skipped().addTo(summary);
    return Outcome.of(summary, () -> VocabReport.of(this, summary));
  }

  private static JobFailure empty(CountHistogram histogram, String threshold) {
    List<CountHistogram.Level> levels = histogram.levels();
    return JobFailure.badInput(
        levels.isEmpty()
            ? "The vocabulary is empty: the tokenizer finds no words in the input."
            : "The vocabulary is empty: the commonest word has a count of %d, too low for %s. Lower that."
                .formatted(levels.get(0).count(), threshold));
  }
}
