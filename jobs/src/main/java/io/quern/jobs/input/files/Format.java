package io.quern.jobs.input.files;

import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;

/** The kinds of file that jobs read. */
public enum Format {
  CSV,
  TSV,
  JSONL,
  PARQUET,
  LIBSVM,
  ONNX,
  TEXT;

  /** What the extension says, under that of any compression. */
  static Optional<Format> ofName(String name) {
    return Optional.ofNullable(
        switch (extension(name)) {
          case "csv", "psv" -> CSV;
          case "tsv", "tab" -> TSV;
          case "jsonl", "ndjson", "json" -> JSONL;
          case "parquet", "pq" -> PARQUET;
          case "libsvm", "svm", "svmlight" -> LIBSVM;
          case "onnx" -> ONNX;
          case "txt", "text" -> TEXT;
          default -> null;
        });
  }

  static String extension(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    boolean compressed = Compression.ofName(name) != Compression.NONE;
    return FilenameUtils.getExtension(compressed ? FilenameUtils.removeExtension(lower) : lower);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
