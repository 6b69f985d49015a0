package io.quern.jobs.split;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@link ExampleOptions} on the command line, as a picocli mixin. */
final class ExampleFlags {
  @Option(
      names = "--group",
      paramLabel = "COLUMNS",
      order = 1,
      description = "Rows that share a value in any of these belong in one fold.")
  List<String> group = new ArrayList<>();

  @Option(
      names = "--id",
      paramLabel = "COLUMN",
      order = 2,
      description = "Names each row, where there is no --group. Default: the row's number.")
  @Nullable String id;

  @Option(
      names = "--labels",
      paramLabel = "COLUMNS",
      order = 3,
      description = "A column of classes, lists or dictionaries, or 0/1 columns such as 'Class*'.")
  List<String> labels = new ArrayList<>();

  @Option(
      names = "--balance",
      paramLabel = "COLUMN[:BINS]",
      order = 4,
      description = "Also balance a column's values, or its numbers in quantile bins. Repeatable.")
  List<String> balance = new ArrayList<>();

  @Option(
      names = "--record",
      paramLabel = "COLUMNS",
      order = 30,
      description = "Rows of a group that share these are one example, with all their labels.")
  List<String> record = new ArrayList<>();

  @Option(
      names = "--label-separator",
      paramLabel = "TEXT",
      order = 31,
      description =
          "What joins the labels of a cell, or 'space', 'tab' or 'none'. Default: | ; or a comma, whichever the cells hold.")
  @Nullable String labelSeparator;

  @Option(
      names = "--label-min",
      paramLabel = "X",
      order = 32,
      description = "Keep only dictionary keys and indicators whose value is at least X.")
  @Nullable Double labelMin;

  @Option(
      names = "--label-map",
      paramLabel = "FILE:FROM:TO",
      order = 33,
      description = "Replace labels by two columns of a table, and drop those that it lacks.")
  @Nullable String labelMap;

  ExampleOptions options() {
    ExampleOptions.Builder builder = ExampleOptions.builder();
    group.forEach(builder::group);
    labels.forEach(builder::labels);
    balance.forEach(builder::balance);
    record.forEach(builder::record);
    Optional.ofNullable(id).ifPresent(builder::id);
    Optional.ofNullable(labelSeparator).ifPresent(builder::labelSeparator);
    Optional.ofNullable(labelMin).ifPresent(builder::labelMin);
    if (labelMap != null) {
      // From the right, since a URI has colons of its own.
      int to = labelMap.lastIndexOf(':');
      int from = labelMap.lastIndexOf(':', to - 1);
      if (from <= 0) {
        throw JobFailure.usage(
            "--label-map takes FILE:FROM:TO, as in codes.csv:code:chapter, not %s."
                .formatted(Texts.quote(labelMap)));
      }
      builder.labelMap(
          labelMap.substring(0, from),
          labelMap.substring(from + 1, to),
          labelMap.substring(to + 1));
    }
    return builder.build();
  }
}
