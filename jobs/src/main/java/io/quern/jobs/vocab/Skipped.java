package io.quern.jobs.vocab;

import io.quern.core.text.Tokenizer;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import java.util.Map;

/** What was left out of a corpus. */
record Skipped(long records, long invalid, long tooLong) {
  void warn(JobContext context) {
    if (records > 0) {
      context.warn("Skipped %s of broken JSON.".formatted(Texts.count(records, "line")));
    }
    if (invalid > 0) {
      context.warn(
          "Skipped %s with bytes that are not in the encoding."
              .formatted(Texts.count(invalid, "token")));
    }
    if (tooLong > 0) {
      context.warn(
          "Skipped %s longer than %d bytes."
              .formatted(Texts.count(tooLong, "token"), Tokenizer.LONGEST_WORD));
    }
  }

  void addTo(Map<String, Object> summary) {
    summary.put("skipped_records", records);
    summary.put("skipped_invalid_tokens", invalid);
    summary.put("skipped_long_tokens", tooLong);
  }
}
