package io.quern.jobs.split;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.Table;
import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.split.assign.EarlierSplit;
import io.quern.jobs.split.assign.FoldTable;
import io.quern.jobs.split.labels.LabelMap;
import io.quern.jobs.split.score.FoldReport;
import io.quern.jobs.split.score.Scorecard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = Split.NAME,
    description = "Splits a table into folds that keep groups whole and balance labels.")
public final class SplitCommand extends PublishingCommand {
  @Mixin InputOptions input = new InputOptions();
  @Mixin ExampleFlags examples = new ExampleFlags();

  @Option(
      names = "--folds",
      paramLabel = "N",
      order = 10,
      description = "Equal folds, named 0 to N-1. Default: 5, or those of --extend.")
  @Nullable Integer folds;

  @Option(
      names = "--ratios",
      paramLabel = "NAME=RATIO,...",
      order = 11,
      description = "Named folds, as in train=0.8,val=0.1,test=0.1.")
  @Nullable String ratios;

  @Option(
      names = "--extend",
      paramLabel = "DIR",
      order = 12,
      description = "Keep every group of this earlier run in its fold. It may be the --output.")
  @Nullable String extend;

  @Option(
      names = "--only",
      paramLabel = "FOLDS:COLUMN=VALUE",
      order = 13,
      description = "These folds take only groups whose rows all have the value. Repeatable.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--cover",
      order = 14,
      description =
          "Put every label in every fold where it has enough groups, ahead of least deviation.")
  boolean cover;

  @Option(
      names = "--method",
      paramLabel = "NAME",
      order = 15,
      description = "optimize (the default), or ptbxl for that dataset's method exactly.")
  SplitOptions.Method method = SplitOptions.Method.OPTIMIZE;

  @Option(
      names = "--seed",
      paramLabel = "N",
      order = 16,
      description = "Another seed gives another split as good. Default: 0.")
  long seed;

  @Option(
      names = "--effort",
      paramLabel = "X",
      order = 17,
      description = "Scales the steps of the search. Default: 1, a few seconds at most.")
  double effort = 1;

  @Option(
      names = "--no-rows",
      order = 40,
      description = "Write the folds of the groups, and no copy of the table.")
  boolean noRows;

  @Option(
      names = "--fold-name",
      paramLabel = "NAME",
      order = 41,
      description = "The column added to the rows. Default: fold.")
  String foldName = "fold";

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    SplitOptions options = options();
    InputOptions.Input rows = input.locate(context, sources);
    InputFile labelMap = LabelMap.locate(sources, options.examples);
    EarlierSplit earlier =
        extend == null
            ? null
            : new EarlierSplit(sources.runToContinue("--extend", extend, Split.NAME));
    List<String> named = new ArrayList<>(options.examples.named());
    options.rules(options.folds(earlier)).forEach(rule -> named.add(rule.column()));
    return draft -> {
      Table table = rows.table(named);
      if (!noRows) {
        SplitResult.requireFreeName(table, foldName);
      }
      return write(context, Split.run(context, table, options, labelMap, earlier), draft);
    };
  }

  private SplitOptions options() {
    if (folds != null && ratios != null) {
      throw JobFailure.usage("Give --folds or --ratios, not both.");
    }
    SplitOptions.Builder options =
        SplitOptions.builder(examples.options())
            .method(method)
            .seed(seed)
            .effort(effort)
            .foldName(foldName);
    Optional.ofNullable(folds).ifPresent(options::folds);
    Optional.ofNullable(ratios).ifPresent(options::ratios);
    Optional.ofNullable(extend).ifPresent(options::extend);
    only.forEach(options::only);
    return (cover ? options.cover() : options).build();
  }

  private Outcome write(JobContext context, SplitResult result, Draft draft) throws IOException {
    context.phase("Writing the folds");
    draft.write(FoldTable.GROUPS, FoldTable.GROUPS_SCHEMA, result.groupRows());
    draft.write(
        Scorecard.BALANCE, Scorecard.BALANCE_SCHEMA, result.scorecard.balanceRows().iterator());
    if (!noRows) {
      context.phase("Writing the rows");
      draft.write("rows", result.rowSchema(), result.rowsWithFolds());
    }
    return new Outcome(result.summary(), FoldReport.ofSplit(result.scorecard));
  }
}
