package io.quern.jobs.outline;

import io.quern.core.PublicApi;
import io.quern.jobs.input.Format;
import io.quern.jobs.input.Formats;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.InputFiles;
import io.quern.jobs.input.ReadOptions;
import io.quern.jobs.input.Table;
import io.quern.jobs.outline.onnx.OnnxModels;
import io.quern.jobs.outline.result.Findings;
import io.quern.jobs.outline.search.Finding;
import io.quern.jobs.outline.search.Searcher;
import io.quern.jobs.outline.table.TableGraphs;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Finds the repeated subgraphs of many graphs. Each graph is searched whole by one task, the
 * largest first; the driver holds one summary a graph. A mistake of the caller's is a {@link
 * JobFailure}.
 */
@PublicApi
public final class OutlineJob {
  /** By these the header of a text table is found. */
  private static final List<String> NAMED_COLUMNS = List.of("graph", "kind");

  private OutlineJob() {}

  /** Searches ONNX files or op tables, given as files, folders or globs. */
  public static OutlineResult run(SparkSession spark, List<String> paths, OutlineOptions options) {
    return JobContext.call(
        spark,
        context -> {
          List<InputFile> files = InputFiles.list(context, paths, List.of(), Format.ONNX);
          return areModels(files, ReadOptions.DEFAULT)
              ? finish(
                  context,
                  new OnnxModels(context, files).search(new Searcher(options.settings), null),
                  options)
              : searchFiles(context, files, ReadOptions.DEFAULT, options);
        });
  }

  /** Searches an op table, which must have a column {@code position}. */
  public static OutlineResult run(Dataset<Row> ops, OutlineOptions options) {
    return JobContext.call(
        ops.sparkSession(), context -> searchTable(context, Table.of(ops), options));
  }

  static boolean areModels(List<InputFile> files, ReadOptions reading) {
    return !files.isEmpty() && format(files, reading) == Format.ONNX;
  }

  static OutlineResult searchFiles(
      JobContext context, List<InputFile> files, ReadOptions reading, OutlineOptions options)
      throws IOException {
    Format format = format(files, reading);
    Table table = Table.read(context, files, reading.inFormat(format).naming(NAMED_COLUMNS));
    return finish(
        context,
        TableGraphs.search(
            context, table, format != Format.PARQUET, new Searcher(options.settings)),
        options);
  }

  static OutlineResult searchTable(JobContext context, Table table, OutlineOptions options) {
    return finish(
        context,
        TableGraphs.search(context, table, /* ordered= */ false, new Searcher(options.settings)),
        options);
  }

  static OutlineResult finish(
      JobContext context, JavaRDD<Finding> searches, OutlineOptions options) {
    return new OutlineResult(context, Findings.collect(context, searches, options.settings));
  }

  private static Format format(List<InputFile> files, ReadOptions reading) {
    return Formats.of(files, reading, Format.JSONL);
  }
}
