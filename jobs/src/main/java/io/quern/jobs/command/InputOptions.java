package io.quern.jobs.command;

import io.quern.jobs.input.Format;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.ReadOptions;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a job reads, as a picocli mixin. */
public final class InputOptions {
  private static final int DETAIL = JobCommand.LAST - 1;

  /** Listed files, or a catalog table, not yet read. */
  public record Input(
      JobContext context,
      List<InputFile> files,
      @Nullable String catalogTable,
      ReadOptions options) {
    /** Reads it as a table, finding the header by the columns that the user named. */
    public Table table(List<String> named) throws IOException {
      return table(options.naming(named));
    }

    public Table table(ReadOptions reading) throws IOException {
      return catalogTable == null
          ? Table.read(context, files, reading)
          : Table.catalog(context, catalogTable, reading);
    }
  }

  @Option(
      names = "--input",
      paramLabel = "PATH",
      order = -4,
      description = "A file, folder, glob or Hadoop URI. Repeatable.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--table",
      paramLabel = "NAME",
      order = -3,
      description = "A catalog table, in place of --input.")
  @Nullable String table;

  @Option(
      names = "--where",
      paramLabel = "SQL",
      order = DETAIL,
      description = "Keep only a table's rows that meet this condition.")
  @Nullable String where;

  @Option(
      names = "--include",
      paramLabel = "GLOB",
      order = DETAIL,
      description = "Read only the files in a folder that match. Repeatable.")
  List<String> includes = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      order = DETAIL,
      description = "Where the extension does not say: ${COMPLETION-CANDIDATES}.")
  @Nullable Format format;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      order = DETAIL,
      description = "Of text files. Default: UTF-8.")
  Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      order = DETAIL,
      description = "One character, or 'tab', where the header line does not settle it.")
  @Nullable String delimiter;

  @Option(
      names = "--no-quotes",
      order = DETAIL,
      description = "Double quotes in CSV or TSV are plain text.")
  boolean noQuotes;

  /** Lists the files, or notes the catalog table. */
  public Input locate(JobContext context, Sources sources) throws IOException {
    return locate(context, sources, null);
  }

  /** Of an input that holds any file of the preferred format, takes only those. */
  public Input locate(JobContext context, Sources sources, @Nullable Format preferred)
      throws IOException {
    if (inputs.isEmpty() == (table == null)) {
      throw JobFailure.usage(
          table == null
              ? "Give --input PATH or --table NAME."
              : "Give --input or --table, not both.");
    }
    ReadOptions options =
        new ReadOptions(
            format, encoding.name(), delimiter(), !noQuotes, where, List.of(), List.of(), false);
    if (table != null) {
      sources.catalogTable();
      return new Input(context, List.of(), table, options);
    }
    return new Input(
        context,
        sources.files(inputs, includes, format == null || format == preferred ? preferred : null),
        null,
        options);
  }

  /** The one --input, for an option under which that names an earlier run. */
  public String onlyPath(String option) {
    if (inputs.size() != 1 || table != null || where != null) {
      throw JobFailure.usage(option + " takes one --input, and no --table or --where.");
    }
    return inputs.get(0);
  }

  private @Nullable Character delimiter() {
    if (delimiter == null) {
      return null;
    }
    String given = delimiter.equalsIgnoreCase("tab") || delimiter.equals("\\t") ? "\t" : delimiter;
    if (given.length() != 1 || "\"\r\n".contains(given)) {
      throw JobFailure.usage(
          "--delimiter takes one character other than a quote or a line end, not %s."
              .formatted(Texts.quote(delimiter)));
    }
    return given.charAt(0);
  }
}
