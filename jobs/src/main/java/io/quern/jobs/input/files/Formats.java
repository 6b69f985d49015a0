package io.quern.jobs.input.files;

import io.quern.jobs.run.JobFailure;
import java.util.List;

/** Settles the one format of a job's files. */
public final class Formats {
  private Formats() {}

  /** The format given, else the one that all the extensions agree on. */
  public static Format of(List<InputFile> files, ReadOptions options, Format withoutExtension) {
    if (options.format() != null) {
      return options.format();
    }
    InputFile first = files.get(0);
    Format format = first.format().orElse(withoutExtension);
    for (InputFile file : files) {
      Format other = file.format().orElse(withoutExtension);
      if (other != format) {
        throw JobFailure.badInput(
            ("The input mixes formats: %s is %s, and %s is %s. Choose files with --include, or give --format"
                    + " if they are all alike.")
                .formatted(first, format, file, other));
      }
    }
    return format;
  }
}
