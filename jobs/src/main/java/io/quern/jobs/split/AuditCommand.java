package io.quern.jobs.split;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.labels.LabelMap;
import io.quern.jobs.split.score.FoldReport;
import io.quern.jobs.split.score.Leaks;
import io.quern.jobs.split.score.Scorecard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description = "Scores existing folds, and fails if a group is in more than one.")
public final class AuditCommand extends PublishingCommand {
  @Mixin InputOptions input = new InputOptions();
  @Mixin ExampleFlags examples = new ExampleFlags();

  @Option(
      names = "--fold-column",
      paramLabel = "COLUMN",
      order = 10,
      description = "The folds to score. Default: fold.")
  String foldColumn = "fold";

  @Option(
      names = "--ratios",
      paramLabel = "NAME=RATIO,...",
      order = 11,
      description =
          "What each fold was meant to hold. Default: equal parts if the folds are nearly equal, else their own sizes.")
  @Nullable String ratios;

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    AuditOptions.Builder builder = AuditOptions.builder(examples.options()).foldColumn(foldColumn);
    AuditOptions options = (ratios == null ? builder : builder.ratios(ratios)).build();
    InputOptions.Input rows = input.locate(context, sources);
    InputFile labelMap = LabelMap.locate(sources, options.examples);
    List<String> named = new ArrayList<>(options.examples.named());
    named.add(foldColumn);
    return draft -> write(Audit.run(context, rows.table(named), options, labelMap), draft);
  }

  private static Outcome write(AuditResult result, Draft draft) throws IOException {
    draft.write(
        Scorecard.BALANCE, Scorecard.BALANCE_SCHEMA, result.scorecard.balanceRows().iterator());
    draft.write(Leaks.TABLE, Leaks.SCHEMA, result.leaks.rows().iterator());
    String failure =
        "The folds leak: %s, with %s, %s in more than one. The table 'leaks' lists them; split makes folds that do not leak."
            .formatted(
                Texts.count(result.leakedGroups(), "group"),
                Texts.count(result.leaks.rowCount(), "row"),
                result.leakedGroups() == 1 ? "is" : "are");
    return new Outcome(
        result.summary(),
        FoldReport.ofAudit(result.scorecard, result.leaks),
        result.leakedGroups() == 0 ? null : failure);
  }
}
