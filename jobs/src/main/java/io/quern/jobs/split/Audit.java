package io.quern.jobs.split;

import io.quern.core.PublicApi;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.LookAlikes;
import io.quern.jobs.input.Spelling;
import io.quern.jobs.input.Table;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Finds the groups that leak between the folds of a table, and scores how evenly the folds hold its
 * labels. A mistake of the caller's is a {@link JobFailure}; a leak is part of the result.
 */
@PublicApi
public final class Audit {
  /** Folds this near to the same size were surely meant to be equal. */
  private static final double NEARLY_EQUAL = 0.1;

  private Audit() {}

  public static AuditResult run(Dataset<Row> rows, AuditOptions options) {
    return JobContext.call(
        rows.sparkSession(),
        context ->
            run(context, Table.of(rows), options, LabelMap.locate(context, options.examples)));
  }

  static AuditResult run(
      JobContext context, Table input, AuditOptions options, @Nullable InputFile labelMap)
      throws IOException {
    Roles roles = Roles.resolve(input, options.examples);
    String foldColumn = Roles.plain(input, "--fold-column", input.column(options.foldColumn));
    Table table = input.withText(roles.text());
    RowShape shape =
        RowShape.of(context, table, roles, options.examples, labelMap).withFolds(foldColumn);
    Units units = Aggregation.run(context, table, shape, options.examples);

    context.phase("Scoring the folds");
    if (roles.byRowNumber()) {
      context.warn(
          "Without --group or --id there is nothing that could leak, so only the balance was scored.");
    }
    units.checkIds(context);
    LookAlikes.checkNames(context, units.foldNames().stream().sorted().toList(), "fold name");
    Folds folds =
        options.folds == null
            ? impliedFolds(units, foldColumn)
            : requireNamed(units, options.folds);
    int[] places = units.foldNames().stream().mapToInt(folds.names::indexOf).toArray();
    int[] foldOfUnit = Arrays.stream(units.folds).map(fold -> places[fold]).toArray();
    Scorecard scorecard = score(units, foldOfUnit, folds);
    scorecard.warnOfGaps(context, "");
    return new AuditResult(context, scorecard, new Leaks(units, foldOfUnit, folds));
  }

  /**
   * Equal shares if the folds are nearly equal, and otherwise each fold's own part of the examples.
   */
  private static Folds impliedFolds(Units units, String foldColumn) {
    List<String> found = units.foldNames();
    if (found.size() < 2) {
      throw JobFailure.badInput(
          "Every row has the fold %s in the column %s, and an audit compares two or more. Check --fold-column and --input."
              .formatted(Texts.quote(found.get(0)), Texts.quote(foldColumn)));
    }
    long[] sizes = new long[found.size()];
    IntStream.range(0, units.count())
        .forEach(unit -> sizes[units.folds[unit]] += units.examples[unit]);
    double total = (double) Arrays.stream(sizes).sum();
    List<String> names = found.stream().sorted(Spelling.NATURAL_ORDER).toList();
    double[] parts =
        names.stream().mapToDouble(name -> (double) sizes[found.indexOf(name)] / total).toArray();
    boolean equal =
        Arrays.stream(parts).allMatch(part -> Math.abs(part * parts.length - 1) <= NEARLY_EQUAL);
    return equal ? Folds.equal(names) : new Folds(names, parts);
  }

  private static Folds requireNamed(Units units, Folds folds) {
    List<String> unknown =
        units.foldNames().stream().filter(name -> !folds.names.contains(name)).sorted().toList();
    if (!unknown.isEmpty()) {
      throw JobFailure.usage(
          "--ratios lacks folds that the input has: %s.".formatted(Texts.quoteAll(unknown)));
    }
    return folds;
  }

  /** The kernel's groups lie in one fold each, so a cluster that leaks is cut up. */
  private static Scorecard score(Units units, int[] foldOfUnit, Folds folds) {
    int[] clusters = units.clusters(false);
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
        units,
        units.groups(pieceOfUnit, folds.count()),
        foldOfPiece.toIntArray(),
        clusterOfPiece.toIntArray(),
        folds);
  }
}
