package io.quern.jobs.split.score;

import io.quern.jobs.input.table.LookAlikes;
import io.quern.jobs.input.table.Spelling;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.spec.Folds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Scores the folds that came with a table, for an audit. */
public final class GivenFolds {
  /** Folds this near to the same size were surely meant to be equal. */
  private static final double NEARLY_EQUAL = 0.1;

  public final Scorecard scorecard;
  public final Leaks leaks;

  /** {@code meant} is what each fold should hold, or null to go by their sizes. */
  public GivenFolds(JobContext context, GroupTotals totals, @Nullable Folds meant) {
    LookAlikes.checkNames(context, totals.foldNames().stream().sorted().toList(), "fold name");
    Folds folds =
        meant == null
            ? impliedFolds(totals, Objects.requireNonNull(totals.shape.foldColumn()))
            : requireNamed(totals, meant);
    int[] places = totals.foldNames().stream().mapToInt(folds.names::indexOf).toArray();
    int[] foldOfUnit = Arrays.stream(totals.folds).map(fold -> places[fold]).toArray();
    scorecard = score(totals, foldOfUnit, folds);
    scorecard.warnOfGaps(context, "");
    leaks = new Leaks(totals, foldOfUnit, folds);
  }

  /**
   * Equal shares if the folds are nearly equal, and otherwise each fold's own part of the examples.
   */
  private static Folds impliedFolds(GroupTotals totals, String foldColumn) {
    List<String> found = totals.foldNames();
    if (found.size() < 2) {
      throw JobFailure.badInput(
          "Every row has the fold %s in the column %s, and an audit compares two or more. Check --fold-column and --input."
              .formatted(Texts.quote(found.get(0)), Texts.quote(foldColumn)));
    }
    long[] sizes = new long[found.size()];
    IntStream.range(0, totals.count())
        .forEach(unit -> sizes[totals.folds[unit]] += totals.examples[unit]);
    double total = (double) Arrays.stream(sizes).sum();
    List<String> names = found.stream().sorted(Spelling.NATURAL_ORDER).toList();
    double[] parts =
        names.stream().mapToDouble(name -> (double) sizes[found.indexOf(name)] / total).toArray();
    boolean equal =
        Arrays.stream(parts).allMatch(part -> Math.abs(part * parts.length - 1) <= NEARLY_EQUAL);
    return equal ? Folds.equal(names) : new Folds(names, parts);
  }

  private static Folds requireNamed(GroupTotals totals, Folds folds) {
    List<String> unknown =
        totals.foldNames().stream().filter(name -> !folds.names.contains(name)).sorted().toList();
    if (!unknown.isEmpty()) {
      throw JobFailure.usage(
          "--ratios lacks folds that the input has: %s.".formatted(Texts.quoteAll(unknown)));
    }
    return folds;
  }

  /** The kernel's groups lie in one fold each, so a cluster that leaks is cut up. */
  private static Scorecard score(GroupTotals totals, int[] foldOfUnit, Folds folds) {
    int[] clusters = totals.clusters(false);
    Long2IntMap pieces = new Long2IntOpenHashMap(clusters.length);
    IntArrayList foldOfPiece = new IntArrayList();
    IntArrayList clusterOfPiece = new IntArrayList();
    int[] pieceOfUnit = new int[clusters.length];
    for (int unit = 0; unit < clusters.length; unit++) {
      long key = (long) clusters[unit] * folds.count() + foldOfUnit[unit];
      if (!pieces.containsKey(key)) {
        pieces.put(key, pieces.size());
        foldOfPiece.add(foldOfUnit[unit]);
        clusterOfPiece.add(clusters[unit]);
      }
      pieceOfUnit[unit] = pieces.get(key);
    }
    return new Scorecard(
        totals,
        totals.groups(pieceOfUnit, folds.count()),
        foldOfPiece.toIntArray(),
        clusterOfPiece.toIntArray(),
        folds);
  }
}
