package io.quern.jobs.split.assign;

import io.quern.core.strata.Balance;
import io.quern.core.strata.Groups;
import io.quern.core.strata.Stratifier;
import io.quern.jobs.report.Values;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.score.Scorecard;
import io.quern.jobs.split.spec.ExampleSpec;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.SearchSpec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.IntStream;

/** Calls the kernel for the groups of a table, and says where its folds fall short and why. */
public final class Assignment {
  public final GroupTotals totals;
  public final FoldTable table;
  public final Scorecard scorecard;

  private final Folds folds;
  private final ExampleSpec examples;
  private final SearchSpec search;
  private final Groups groups;
  private final int[] pins;
  private final long largestGroup;

  /** {@code earlierFolds} is by id, and is empty without an earlier run. */
  public Assignment(
      JobContext context,
      GroupTotals totals,
      Folds folds,
      int[] earlierFolds,
      ExampleSpec examples,
      SearchSpec search) {
    this.totals = totals;
    this.folds = folds;
    this.examples = examples;
    this.search = search;
    boolean ptbxl = search.ptbxl();
    int[] foldOfRoot = EarlierSplit.foldsOfRoots(totals, earlierFolds, folds);
    int[] groupOfUnit = totals.clusters(ptbxl);
    groups = totals.groups(groupOfUnit, folds.count());
    int[] roots = new int[groups.count()];
    IntStream.range(0, totals.count())
        .forEach(unit -> roots[groupOfUnit[unit]] = totals.ties.root(totals.firstId(unit)));
    pins = Arrays.stream(roots).map(root -> foldOfRoot[root]).toArray();
    largestGroup = eachGroup().mapToLong(groups::size).max().orElseThrow();
    requireEnoughGroups();

    int[] foldOfGroup = ptbxl ? byPtbxl(context) : bySearch(context, groupOfUnit);
    eachGroup().forEach(group -> foldOfRoot[roots[group]] = foldOfGroup[group]);
    table = new FoldTable(totals, folds, foldOfRoot);
    scorecard = new Scorecard(totals, groups, foldOfGroup, eachGroup().toArray(), folds);
    warn(context);
  }

  private IntStream eachGroup() {
    return IntStream.range(0, groups.count());
  }

  /** An extension may see only a few groups on some day. */
  private void requireEnoughGroups() {
    if (groups.count() < folds.count() && !search.extending()) {
      throw JobFailure.badInput(
          "%s need as many groups, and the input has %s%s. Ask for fewer folds, or check --group."
              .formatted(
                  Texts.count(folds.count(), "fold"),
                  Texts.count(groups.count(), "group"),
                  tiesColumns() ? " once the --group columns are tied together" : ""));
    }
  }

  private boolean tiesColumns() {
    return totals.ids.columnCount() > 1;
  }

  private int[] bySearch(JobContext context, int[] groupOfUnit) {
    Stratifier stratifier =
        Stratifier.withShares(folds.shares)
            .seed(search.seed())
            .effort(search.effort())
            .cover(search.cover())
            .pin(pins);
    new Reservations(totals, groupOfUnit, groups, folds, pins).applyTo(context, stratifier);
    return stratifier.assign(groups);
  }

  /**
   * The method drops groups with no label. They go, largest first, to the fold furthest below its
   * size.
   */
  private int[] byPtbxl(JobContext context) {
    int[] assigned = Stratifier.ptbxl(groups, folds.ratios, (int) search.seed());
    long total = eachGroup().mapToLong(groups::size).sum();
    double[] room = Arrays.stream(folds.ratios).map(ratio -> ratio * (double) total).toArray();
    eachGroup()
        .filter(group -> assigned[group] >= 0)
        .forEach(group -> room[assigned[group]] -= (double) groups.size(group));
    var dropped =
        eachGroup()
            .filter(group -> assigned[group] < 0)
            .boxed()
            .sorted(Comparator.comparingLong(group -> -groups.size(group)))
            .toList();
    for (int group : dropped) {
      assigned[group] =
          IntStream.range(0, room.length)
              .reduce((best, fold) -> room[fold] > room[best] ? fold : best)
              .orElseThrow();
      room[assigned[group]] -= (double) groups.size(group);
    }
    if (!dropped.isEmpty()) {
      context.warn(
          "PTB-XL's method leaves out groups with no label. Quern placed %s by size."
              .formatted(Texts.count(dropped.size(), "such group")));
    }
    return assigned;
  }

  private void warn(JobContext context) {
    boolean ptbxl = search.ptbxl();
    if (examples.expectsSingleRows() && groups.count() < scorecard.examples) {
      context.warn(
          "--id repeats an earlier id in %s. Rows with the same id were kept in one fold."
              .formatted(Texts.count(scorecard.examples - groups.count(), "row")));
    }
    if (hasGiant() && tiesColumns()) {
      context.warn(
          "Tying the --group columns together makes one giant group, with %s of the examples. Look for a value that many rows share."
              .formatted(Values.percent((double) largestGroup / (double) scorecard.examples)));
    }
    boolean anEmptyFold = Arrays.stream(scorecard.sizes).anyMatch(size -> size == 0);
    // PTB-XL's method does not aim at exact sizes, so its usual misses are no news.
    if (!scorecard.sizesAreOnTarget() && (!ptbxl || hasGiant() || anEmptyFold)) {
      context.warn(
          "A fold misses its size by %s%s, because %s."
              .formatted(
                  Values.percent(scorecard.sizeError(scorecard.sizes)),
                  anEmptyFold ? " and one is empty" : "",
                  causeOfMiss()));
    }
    scorecard.warnOfGaps(
        context,
        search.cover()
            ? "--cover found no way that keeps the fold sizes, --only and earlier folds."
            : ptbxl ? "" : "--cover puts them in every fold.");
  }

  /** Whether one group is too large for any fold, or is most of the table. */
  private boolean hasGiant() {
    double largestTarget =
        IntStream.range(0, folds.count()).mapToDouble(scorecard::target).max().orElseThrow();
    boolean overfills =
        largestGroup > largestTarget && !Balance.isOnTarget(largestGroup, largestTarget);
    return overfills || 2 * largestGroup > scorecard.examples + 1;
  }

  private String causeOfMiss() {
    long[] pinned = new long[folds.count()];
    eachGroup()
        .filter(group -> pins[group] >= 0)
        .forEach(group -> pinned[pins[group]] += groups.size(group));
    if (hasGiant()) {
      return "one group holds %,d of the %s"
          .formatted(largestGroup, Texts.count(scorecard.examples, "example"));
    } else if (IntStream.range(0, pinned.length)
        .anyMatch(fold -> pinned[fold] > scorecard.target(fold) + 1)) {
      return "the groups that keep their earlier folds already overfill one, and there are too few new ones to even that out";
    } else if (search.ptbxl()) {
      return "--method ptbxl does not aim at fold sizes";
    } else if (!totals.shape.conditions().isEmpty()) {
      return "the groups that --only allows in each fold do not add up to it";
    }
    return "no way was found to add the groups up to it: there are %s, of up to %s"
        .formatted(
            Texts.count(eachGroup().filter(group -> pins[group] < 0).count(), "free group"),
            Texts.count(largestGroup, "example"));
  }

  public void addTo(Map<String, Object> summary) {
    if (search.extending()) {
      long kept = Arrays.stream(pins).filter(fold -> fold >= 0).count();
      summary.put("kept_groups", kept);
      summary.put("new_groups", groups.count() - kept);
      summary.put("absent_ids", Arrays.stream(totals.rowsById()).filter(rows -> rows == 0).count());
    }
  }
}
