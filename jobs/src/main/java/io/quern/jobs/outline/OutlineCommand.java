package io.quern.jobs.outline;

import static java.util.stream.Collectors.toSet;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.input.Format;
import io.quern.jobs.outline.onnx.ExternalData;
import io.quern.jobs.outline.onnx.OnnxModels;
import io.quern.jobs.outline.result.OutlineReport;
import io.quern.jobs.outline.result.OutlineTables;
import io.quern.jobs.outline.search.Finding.Summary;
import io.quern.jobs.outline.search.Searcher;
import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "outline",
    description =
        "Finds a model's repeated subgraphs, and rewrites ONNX models with them as functions.")
public final class OutlineCommand extends PublishingCommand {
  enum DataHandling {
    COPY,
    OMIT
  }

  @Mixin InputOptions input = new InputOptions();

  @Option(
      names = "--method",
      paramLabel = "NAME",
      description = "best (the default) leaves least; popart gives PopART's matches.")
  OutlineOptions.Method method = OutlineOptions.Method.BEST;

  @Option(
      names = "--call-cost",
      paramLabel = "X",
      description = "What one stored call costs, beside an op's value. Default: ${DEFAULT-VALUE}.")
  double callCost = OutlineOptions.DEFAULT_CALL_COST;

  @Option(
      names = "--threshold",
      paramLabel = "X",
      description = "For popart: keep matches that gain more than this. Default: ${DEFAULT-VALUE}.")
  float threshold = OutlineOptions.DEFAULT_THRESHOLD;

  @Option(
      names = "--break-cost",
      paramLabel = "X",
      description = "For popart: the penalty for breaking a sequence. Default: ${DEFAULT-VALUE}.")
  float breakCost = OutlineOptions.DEFAULT_BREAK_COST;

  @Option(
      names = "--reschedule",
      description = "Also try other orders of the ops, and publish the one used.")
  boolean reschedule;

  @Option(
      names = "--rewrite",
      description = "Write each ONNX model with its matches as local functions.")
  boolean rewrite;

  @Option(
      names = "--external-data",
      paramLabel = "HOW",
      description =
          "copy (the default) puts a rewritten model's data files beside it; omit does not.")
  DataHandling externalData = DataHandling.COPY;

  @Option(names = "--skip-invalid", description = "Go on past invalid graphs, and list them.")
  boolean skipInvalid;

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    OutlineOptions options = options();
    InputOptions.Input graphs = input.locate(context, sources, Format.ONNX);
    if (OutlineJob.areModels(graphs.files(), graphs.options())) {
      if (graphs.options().where() != null) {
        throw JobFailure.usage("--where filters a table's rows. Choose ONNX files with --include.");
      }
      return onModels(context, sources, new OnnxModels(context, graphs.files()), options);
    } else if (rewrite) {
      throw JobFailure.usage("--rewrite needs ONNX files, and the input is an op table.");
    }
    return draft ->
        write(
            context,
            graphs.catalogTable() == null
                ? OutlineJob.searchFiles(context, graphs.files(), graphs.options(), options)
                : OutlineJob.searchTable(context, graphs.table(List.of()), options),
            draft);
  }

  private OutlineOptions options() {
    OutlineOptions.Builder options =
        OutlineOptions.builder()
            .method(method)
            .callCost(callCost)
            .threshold(threshold)
            .breakCost(breakCost);
    if (reschedule) {
      options.reschedule();
    }
    if (skipInvalid) {
      options.skipInvalid();
    }
    return options.build();
  }

  private Work onModels(
      JobContext context, Sources sources, OnnxModels models, OutlineOptions options)
      throws IOException {
    ExternalData data =
        rewrite && externalData == DataHandling.COPY
            ? new ExternalData(context, models, sources)
            : null;
    return draft -> {
      OnnxModels.Rewrite target =
          rewrite ? new OnnxModels.Rewrite(draft.taskFiles(), data != null) : null;
      OutlineResult result =
          OutlineJob.finish(
              context, models.search(new Searcher(options.settings), target), options);
      if (rewrite) {
        draft.keep(result.findings().searched().stream().map(Summary::receipt).collect(toSet()));
      }
      if (data != null) {
        data.copy(
            result.findings().searched().stream().map(Summary::graph).collect(toSet()), draft);
      }
      return write(context, result, draft);
    };
  }

  private Outcome write(JobContext context, OutlineResult result, Draft draft) throws IOException {
    context.phase("Writing the tables");
    draft.write("matches", OutlineTables.MATCHES, result.findings().matchRows());
    draft.write("graphs", OutlineTables.GRAPHS, result.findings().graphRows().iterator());
    if (reschedule) {
      draft.write("ops", OutlineTables.OPS, result.findings().opRows());
    }
    if (skipInvalid) {
      draft.write("skipped", OutlineTables.SKIPPED, result.findings().skippedRows().iterator());
    }
    return new Outcome(result.summary(), OutlineReport.of(result.findings()));
  }
}
