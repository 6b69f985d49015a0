package io.quern.jobs.split.assign;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.core.strata.Stratifier;
import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Memory;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.aggregate.KeyTable;
import io.quern.jobs.split.score.Scorecard;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Roles;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The run that {@code --extend} names. Every id that it knew keeps its fold. */
public final class EarlierSplit {
  private static final int BYTES_AN_ID = 120;

  private final EarlierRun run;
  private final Map<String, Object> summary;
  private final Folds folds;

  public EarlierSplit(EarlierRun run) throws IOException {
    this.summary = run.summary();
    this.run = run;
    Map<String, Number> ratios = new LinkedHashMap<>();
    if (summary.get(Scorecard.RATIOS) instanceof Map<?, ?> recorded) {
      recorded.forEach((name, ratio) -> ratios.put((String) name, (Number) ratio));
    }
    int foldCount = summary.get(Scorecard.FOLD_SIZES) instanceof Map<?, ?> sizes ? sizes.size() : 0;
    folds = ratios.isEmpty() ? Folds.numbered(foldCount) : Folds.of(ratios);
  }

  public Folds folds() {
    return folds;
  }

  public void requireFolds(Folds asked) {
    if (!folds.matches(asked)) {
      throw JobFailure.usage(
          "--extend: the earlier run has %s, and this one asks for %s. Folds cannot change while groups keep theirs."
              .formatted(folds.asOption(), asked.asOption()));
    }
  }

  public void requireGroupColumns(Roles roles) {
    List<String> before =
        summary.get(Scorecard.GROUP_COLUMNS) instanceof List<?> names
            ? names.stream().map(String::valueOf).toList()
            : List.of();
    if (before.isEmpty()) {
      throw JobFailure.usage(
          "--extend: the earlier run had no --group or --id, so its rows cannot be found again. Split once with one of them.");
    } else if (!Set.copyOf(lowerCase(before)).equals(Set.copyOf(lowerCase(roles.idNames())))) {
      throw JobFailure.usage(
          "--extend: the earlier run is grouped by %s, and this one by %s. Give the same columns."
              .formatted(Texts.quoteAll(before), Texts.quoteAll(roles.idNames())));
    }
  }

  private static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  /** Adds the earlier ids and ties to today's, and gives the earlier fold of each id or none. */
  public int[] addTo(GroupTotals totals, Folds asked) throws IOException {
    long count = run.rows(FoldTable.GROUPS);
    Memory.requireOnDriver(
        (count + totals.ids.size()) * BYTES_AN_ID,
        "the earlier run's " + Texts.count(count, "id"),
        "");
    List<String> columns = lowerCase(totals.shape.roles().idNames());
    Map<String, Integer> foldNumbers = new HashMap<>();
    IntStream.range(0, asked.count()).forEach(fold -> foldNumbers.put(asked.names.get(fold), fold));
    IntArrayList foldsFromOne = new IntArrayList();
    KeyTable clusters = new KeyTable();
    IntArrayList firstIds = new IntArrayList();
    run.read(
        FoldTable.GROUPS,
        FoldTable.GROUPS_SCHEMA,
        row -> {
          int id =
              totals.ids.add(
                  columns.indexOf(row.getString(3).toLowerCase(Locale.ROOT)),
                  row.getString(0).getBytes(UTF_8));
          foldsFromOne.size(totals.ids.size());
          foldsFromOne.set(
              id, foldNumbers.getOrDefault(row.getString(1), Stratifier.UNASSIGNED) + 1);
          if (columns.size() > 1) {
            int cluster = clusters.add(row.getString(4).getBytes(UTF_8));
            if (cluster == firstIds.size()) {
              firstIds.add(id);
            }
            totals.ties.tie(firstIds.getInt(cluster), id);
          }
        });
    return Arrays.stream(foldsFromOne.toIntArray()).map(fold -> fold - 1).toArray();
  }

  /** The fold of each root id that has one. Refuses ties between two folds. */
  static int[] foldsOfRoots(GroupTotals totals, int[] foldOfId, Folds folds) {
    int[] giver = new int[totals.ids.size()];
    Arrays.fill(giver, KeyTable.ABSENT);
    for (int id = 0; id < foldOfId.length; id++) {
      int root = totals.ties.root(id);
      if (foldOfId[id] == Stratifier.UNASSIGNED) {
        continue;
      } else if (giver[root] != KeyTable.ABSENT && foldOfId[giver[root]] != foldOfId[id]) {
        throw JobFailure.badInput(
            ("New rows tie %s of fold %s to %s of fold %s, and neither may move. Mend those rows or leave them"
                    + " out with --where, or split afresh without --extend.")
                .formatted(
                    Texts.quote(totals.ids.qualified(giver[root])),
                    Texts.quote(folds.names.get(foldOfId[giver[root]])),
                    Texts.quote(totals.ids.qualified(id)),
                    Texts.quote(folds.names.get(foldOfId[id]))));
      }
      giver[root] = id;
    }
    return Arrays.stream(giver)
        .map(id -> id == KeyTable.ABSENT ? Stratifier.UNASSIGNED : foldOfId[id])
        .toArray();
  }
}
