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
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.aggregate.Aggregation;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.aggregate.Scan;
import io.quern.jobs.split.aggregate.ScanPlanner;
import io.quern.jobs.split.assign.Assignment;
import io.quern.jobs.split.assign.EarlierSplit;
import io.quern.jobs.split.score.Scorecard;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Limits;
import io.quern.jobs.split.spec.OnlyRule;
import io.quern.jobs.split.spec.Roles;
import io.quern.jobs.split.spec.SearchSpec;
import io.quern.jobs.split.spec.TimeSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a table into folds that keep every group whole and balance its labels. Executors sum the
 * labels of each group, the driver assigns the groups, and a broadcast gives the rows their folds.
 */
public final class SplitDefinition implements JobDefinition {
  static final String NAME = "split";

  static final Option<Integer> FOLDS =
      Option.integer(
              "folds",
              "Equal folds, named 0 to N-1, unless --ratios, --cutoffs or --extend says otherwise.")
          .checked(Folds::numbered)
          .withFallback(5); // As in scikit-learn and screen.
  static final Option<String> RATIOS =
      Option.text("ratios", "NAME=RATIO,...", "Named folds, as in train=0.8,val=0.1,test=0.1.")
          .joiningPairs()
          .checked(Folds::parse);
  static final Option<String> EXTEND =
      Option.run(
          "extend", "Keep every group of this earlier run in its fold. It may be the --output.");
  static final Option<Boolean> ALLOW_NEW_IDS =
      Option.flag(
          "allow-new-ids",
          "Let --extend go on when the input has few of the earlier run's ids, or none.");
  static final Option<List<String>> ONLY =
      Option.text(
              "only",
              "FOLDS:COLUMN=VALUE",
              "These folds take only groups whose rows all have the value.")
          .repeated();
  static final Option<Boolean> COVER =
      Option.flag(
          "cover",
          "Put every label in every fold where it has enough groups, ahead of least deviation.");
  static final Option<SplitOptions.Method> METHOD =
      Option.choice(
              "method",
              SplitOptions.Method.class,
              "Search for the most even folds, or follow PTB-XL's method exactly.")
          .withDefault(SplitOptions.Method.OPTIMIZE);
  static final Option<Long> SEED =
      Option.longInteger("seed", "Another seed gives another split as good.").withDefault(0L);
  static final Option<Double> EFFORT =
      Option.number(
              "effort", "Scales the steps of the search, which at 1 takes a few seconds at most.")
          .must("be 0 or more", factor -> factor >= 0 && Double.isFinite(factor))
          .withDefault(1.0);
  static final Option<Boolean> NO_ROWS =
      Option.flag("no-rows", "Write the folds of the groups, and no copy of the table.");
  static final Option<String> FOLD_NAME =
      Option.text("fold-name", "NAME", "The column added to the rows.")
          .must("not be empty", name -> !name.isBlank())
          .withDefault("fold");

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "Splits a table into folds that keep groups whole and balance labels.";
  }

  @Override
  public List<Option<?>> options() {
    return ExampleFlags.around(
        FOLDS,
        RATIOS,
        TimeFlags.TIME,
        TimeFlags.GAP,
        TimeFlags.CUTOFFS,
        TimeFlags.TEST_FROM,
        EXTEND,
        ALLOW_NEW_IDS,
        ONLY,
        COVER,
        METHOD,
        SEED,
        EFFORT,
        NO_ROWS,
        FOLD_NAME);
  }

  @Override
  public void check(Options options) {
    ExampleFlags.check(options);
    TimeFlags.check(options);
    SearchSpec search = search(options);
    if (options.has(FOLDS) && options.has(RATIOS)) {
      throw JobFailure.usage("Give --folds or --ratios, not both.");
    } else if (search.ptbxl() && (options.hasAny(COVER, EXTEND, ONLY) || search.effort() != 1)) {
      throw JobFailure.usage("--cover, --only, --extend and --effort need --method optimize.");
    } else if (search.ptbxl() && options.has(TimeFlags.TIME)) {
      throw JobFailure.usage("--time does not go with --method ptbxl.");
    } else if (search.allowsNewIds() && !search.extending()) {
      throw JobFailure.usage("--allow-new-ids needs --extend.");
    } else if (search.ptbxl() && search.seed() >>> Integer.SIZE != 0) {
      throw JobFailure.usage("--method ptbxl takes a --seed from 0 to 4294967295, as NumPy does.");
    } else if (options.has(EXTEND) && !ExampleFlags.spec(options).hasIds()) {
      throw JobFailure.usage(
          "--extend needs --group or --id, since row numbers change as data grows.");
    } else if (options.get(ONLY).size() > Limits.RULES) {
      throw JobFailure.usage("--only can be given at most %d times.".formatted(Limits.RULES));
    }
  }

  @Override
  public Work prepare(JobContext context, Options options, Sources sources) throws IOException {
    ExampleSpec examples = ExampleFlags.spec(options);
    SearchSpec search = search(options);
    Input input = sources.input();
    InputFile labelMap = ExampleFlags.labelMap(options, sources);
    EarlierSplit earlier =
        options.has(EXTEND) ? new EarlierSplit(sources.runToContinue(EXTEND, NAME)) : null;
    Folds folds = folds(options, earlier);
    TimeSpec time = time(options, earlier, folds);
    List<OnlyRule> rules =
        options.get(ONLY).stream().map(rule -> OnlyRule.parse(rule, folds)).toList();
    List<String> named = new ArrayList<>(examples.named());
    rules.forEach(rule -> named.add(rule.column()));
    Stream.ofNullable(time).forEach(spec -> named.add(spec.column()));

    return () -> {
      Table read = input.table(named);
      if (!options.get(NO_ROWS) && read.has(options.get(FOLD_NAME))) {
        throw nameTaken(options.get(FOLD_NAME));
      }
      Roles roles = Roles.resolve(read, examples);
      if (earlier != null) {
        earlier.requireGroupColumns(roles);
      }
      Scan scan =
          new ScanPlanner(context, examples, labelMap, time).ofSplit(read, roles, rules, search);
      GroupTotals totals = Aggregation.run(context, List.of(scan));

      context.phase("Assigning folds");
      int[] earlierFolds =
          earlier == null
              ? new int[0]
              : earlier.addTo(
                  context, totals, time == null ? folds.names : time.foldNames(folds), search);
      totals.checkIds(context);
      if (examples.expectsSingleRows()) {
        totals.checkSingleRows(context);
      }
      Assignment assignment = new Assignment(context, totals, folds, earlierFolds, search, time);

      Outcome outcome =
          Outcome.of(assignment.summary(), assignment::report)
              .table(assignment.table.groups(context))
              .table(
                  OutputTable.onDriver(
                      Scorecard.BALANCE, Scorecard.BALANCE_SCHEMA, assignment.whole::balanceRows));
      return options.get(NO_ROWS)
          ? outcome
          : outcome.table(
              assignment
                  .rows(context, scan, options.get(FOLD_NAME))
                  .orElse(
                      "Or give --no-rows, and join the table groups to the input"
                          + (time == null ? "." : ", leaving out rows past their period.")));
    };
  }

  static JobFailure nameTaken(String foldName) {
    return JobFailure.usage(
        "The input has a column %s already. Name the new one with --fold-name, or score the old one with audit."
            .formatted(Texts.quote(foldName)));
  }

  /** The periods asked for, or those of an earlier run. */
  private static @Nullable TimeSpec time(
      Options options, @Nullable EarlierSplit earlier, Folds folds) {
    TimeSpec time =
        earlier == null ? TimeFlags.spec(options) : earlier.time(TimeFlags.spec(options));
    if (time != null) {
      time.check(folds);
      if (time.hasPeriods() && (options.get(COVER) || options.has(ONLY))) {
        throw JobFailure.usage(
            "Time alone settles the folds of periods, so --cover and --only need --test-from.");
      }
    }
    return time;
  }

  /** The folds asked for, which an earlier run must have too. */
  private static Folds folds(Options options, @Nullable EarlierSplit earlier) {
    if (earlier != null && !options.hasAny(FOLDS, RATIOS)) {
      return earlier.folds();
    }
    TimeSpec time = TimeFlags.spec(options);
    int count =
        options.has(FOLDS) || time == null || time.cutoffs().isEmpty()
            ? options.get(FOLDS)
            : time.cutoffs().size() + 1;
    Folds asked = options.has(RATIOS) ? Folds.parse(options.get(RATIOS)) : Folds.numbered(count);
    if (earlier != null) {
      earlier.requireFolds(asked);
    }
    return asked;
  }

  private static SearchSpec search(Options options) {
    return new SearchSpec(
        options.get(METHOD) == SplitOptions.Method.PTBXL,
        options.get(SEED),
        options.get(EFFORT),
        options.get(COVER),
        options.has(EXTEND),
        options.get(ALLOW_NEW_IDS));
  }
}
