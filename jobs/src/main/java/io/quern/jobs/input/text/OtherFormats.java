package io.quern.jobs.input.text;

import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.run.JobFailure;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses a file that is taken for CSV by its name, and starts as only another format does. */
final class OtherFormats {
  private static final String NUMBER = "[-+]?\\.?\\d[-+.\\deE]*+";

  private record Sign(Pattern start, String advice) {
    Sign(String start, String advice) {
      this(Pattern.compile(start), advice);
    }
  }

  private static final List<Sign> SIGNS =
      List.of(
          new Sign(
              "(?:\\s|#.*+)*+(?:[-+]?\\d++\\h*+\\R)*+(?:%1$s,?)*+(?:\\h++qid:\\d++)?(?:\\h++\\d++:%1$s)++\\h*+(?:[#\\r\\n]|\\z)"
                  .formatted(NUMBER),
              "LIBSVM, which bundle and screen read with --format libsvm"),
          new Sign(
              "(?i)(?:\\s|%.*+)*+@relation\\s",
              "ARFF, which Quern does not read. Save it as CSV with a header"),
          new Sign(
              "%%MatrixMarket",
              "a Matrix Market file, which Quern does not read. Save it as LIBSVM"),
          new Sign(
              "\\s*+\\{\\s*+\"[^\"]*+\"\\s*+:", "JSON. For one object a line, give --format jsonl"),
          new Sign(
              "\\s*+\\[\\s*+\\{\\s*+\"", "a JSON array. Save it as JSON Lines, one object a line"),
          new Sign("PAR1\\p{Cc}", "Parquet. Give --format parquet"),
          new Sign("PK\\x03\\x04", "a spreadsheet or a .zip file. Save or unpack the table as CSV"),
          new Sign(
              "\\x1F\\x{DFFF}\\x08|\\(\\x{DFFF}/\\x{DFFF}|BZh\\d1AY&SY",
              "a compressed file. End its name in .gz, .bz2 or .zst, as fits"),
          new Sign(
              "(?i)\\s*+<(?:!doctype|html|\\?xml)",
              "HTML or XML, as a failed download does. Fetch or save the table as CSV"),
          new Sign(
              "version https://git-lfs\\.",
              "a Git LFS pointer. Fetch the file itself with git lfs pull"));

  private OtherFormats() {}

  static void refuse(InputFile file, String sample) {
    for (Sign sign : SIGNS) {
      if (sign.start().matcher(sample).lookingAt()) {
        throw JobFailure.badInput(
            "%s looks like %s. --format csv reads it as it is.".formatted(file, sign.advice()));
      }
    }
  }
}
