package io.quern.jobs.split;

import io.quern.jobs.entry.JobDefinition;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.entry.Sources;
import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.output.OutputTable;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.aggregate.Aggregation;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.aggregate.RowShape;
import io.quern.jobs.split.score.FoldReport;
import io.quern.jobs.split.score.GivenFolds;
import io.quern.jobs.split.score.Leaks;
import io.quern.jobs.split.score.Scorecard;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Roles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Finds the groups that leak between the folds of a table, and scores how evenly those hold its
 * labels.
 */
public final class AuditDefinition implements JobDefinition {
  static final Option<String> FOLD_COLUMN =
      Option.column("fold-column", "The folds to score.").withDefault("fold");
  static final Option<String> RATIOS =
      Option.text(
              "ratios",
              "NAME=RATIO,...",
              "What each fold was meant to hold. Default: equal parts if the folds are nearly equal, else their own sizes.")
          .joiningPairs()
          .checked(Folds::parse);

  @Override
  public String name() {
    return "audit";
  }

  @Override
  public String description() {
    return "Scores existing folds, and fails if a group is in more than one.";
  }

  @Override
  public List<Option<?>> options() {
    return ExampleFlags.around(FOLD_COLUMN, RATIOS);
  }

  @Override
  public void check(Options options) {
    ExampleFlags.check(options);
  }

  @Override
  public Work prepare(JobContext context, Options options, Sources sources) throws IOException {
    ExampleSpec examples = ExampleFlags.spec(options);
    Input input = sources.input();
    InputFile labelMap = ExampleFlags.labelMap(options, sources);
    List<String> named = new ArrayList<>(examples.named());
    named.add(options.get(FOLD_COLUMN));

    return () -> {
      Table read = input.table(named);
      Roles roles = Roles.resolve(read, examples);
      String foldColumn = Roles.plain(read, "--fold-column", read.column(options.get(FOLD_COLUMN)));
      Table table = read.withText(roles.text());
      RowShape shape = RowShape.of(context, table, roles, examples, labelMap).withFolds(foldColumn);
      GroupTotals totals = Aggregation.run(context, table, shape);

      context.phase("Scoring the folds");
      if (roles.byRowNumber()) {
        context.warn(
            "Without --group or --id there is nothing that could leak, so only the balance was scored.");
      }
      totals.checkIds(context);
      GivenFolds given =
          new GivenFolds(
              context, totals, options.has(RATIOS) ? Folds.parse(options.get(RATIOS)) : null);
      return outcome(given.scorecard, given.leaks);
    };
  }

  private static Outcome outcome(Scorecard scorecard, Leaks leaks) {
    long leaked = leaks.count();
    Map<String, Object> summary = scorecard.summary();
    summary.put("leaked_groups", leaked);
    summary.put("leaked_rows", leaks.rowCount());
    String failure =
        "The folds leak: %s, with %s, %s in more than one. The table 'leaks' lists them; split makes folds that do not leak."
            .formatted(
                Texts.count(leaked, "group"),
                Texts.count(leaks.rowCount(), "row"),
                leaked == 1 ? "is" : "are");
    return Outcome.of(
            new Outcome.Findings(
                summary, () -> FoldReport.ofAudit(scorecard, leaks), leaked == 0 ? null : failure))
        .table(
            OutputTable.onDriver(
                Scorecard.BALANCE, Scorecard.BALANCE_SCHEMA, scorecard::balanceRows))
        .table(OutputTable.onDriver(Leaks.TABLE, Leaks.SCHEMA, leaks::rows));
  }
}
