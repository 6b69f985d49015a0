package io.quern.jobs.vocab.words;

import io.quern.core.text.CountHistogram;
import io.quern.core.text.WordIds;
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

  /** As {@link #of}, but the words of an earlier run keep their ids. */
  public static CodedWords extending(
      JobContext context, WordIds earlier, WordCounts counts, int maxSize, String threshold) {
    if (counts.kept().size() == 0) {
      throw empty(counts.histogram(), threshold);
    }
    context.phase("Building the tree");
    Vocabulary vocabulary = Vocabulary.extending(earlier, counts.kept(), maxSize);
    if (vocabulary.tokens() == 0) {
      throw JobFailure.badInput(
          "No word of the earlier run is in the input, and --max-size leaves no room for new ones.");
    }
    return new CodedWords(counts, vocabulary);
  }

  /** The summary, which ends with these further figures, and the report. It has no table yet. */
  public Outcome outcome(Map<String, Object> further) {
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
    summary.putAll(further);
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
