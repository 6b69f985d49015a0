package io.quern.jobs.features.screen;

import io.quern.core.strata.Groups;
import io.quern.core.strata.Stratifier;
import io.quern.jobs.input.table.Spelling;
import io.quern.jobs.output.OutputFile;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Each row's fold, and which folds each model learns from and is scored on. */
public final class FoldRoles implements Serializable {
  private static final long serialVersionUID = 1;

  /** Enough to leave out each hospital or site in turn. */
  public static final int MOST = 1000;

  /** A model's file name must fit the 255 bytes that file systems allow. */
  private static final int LONGEST_FILE_NAME = 200;

  /** Balance barely moves a score, so the search for it is kept short. */
  private static final double EFFORT = 0.1;

  private static final String TRAIN = "train";
  private static final int NONE = -1;

  private final String[] names;
  private final int[] foldOfRow;
  private final boolean[] heldOut;

  /** The fold named train, if there is one. */
  private final int training;

  private FoldRoles(List<String> names, int[] foldOfRow, List<String> holdout) {
    this.names = names.toArray(String[]::new);
    this.foldOfRow = foldOfRow;
    heldOut = new boolean[names.size()];
    for (String given : holdout) {
      for (String name : names.contains(given) ? List.of(given) : List.of(given.split(",", -1))) {
        if (!names.contains(name.strip())) {
          throw JobFailure.usage(
              "--holdout %s is not a fold. The folds are %s."
                  .formatted(Texts.quote(name), Texts.quoteAll(names)));
        }
        heldOut[names.indexOf(name.strip())] = true;
      }
    }
    training =
        used().filter(fold -> names.get(fold).equalsIgnoreCase(TRAIN)).findFirst().orElse(NONE);
    if (used().count() < 2) {
      throw JobFailure.badInput(
          "Scoring needs two folds that are not held out, and the folds are %s."
              .formatted(Texts.quoteAll(names)));
    }
  }

  /** The user's folds, which no group may straddle. */
  public static FoldRoles given(CodedColumn folds, RowLabels labels, List<String> holdout) {
    if (folds.distinct().size() > MOST) {
      throw JobFailure.badInput(
          "There are %s, and the limit is %d. Is that the right column?"
              .formatted(Texts.count(folds.distinct().size(), "fold"), MOST));
    }
    List<String> names = folds.distinct().stream().sorted(Spelling.NATURAL_ORDER).toList();
    for (String name : names) {
      if (OutputFile.safeName(name).length() > LONGEST_FILE_NAME) {
        throw JobFailure.badInput(
            "The fold %s has too long a name for a file. Shorten it.".formatted(Texts.quote(name)));
      }
    }
    int[] foldOfCode = folds.distinct().stream().mapToInt(names::indexOf).toArray();
    int[] foldOfRow = Arrays.stream(folds.codes()).map(code -> foldOfCode[code]).toArray();
    requireWholeGroups(labels.groups, foldOfRow, names);
    return new FoldRoles(names, foldOfRow, holdout);
  }

  /** Folds of whole groups, or else of rows, with the target balanced between them. */
  public static FoldRoles drawn(
      Target target, RowLabels labels, int count, long seed, List<String> holdout) {
    boolean grouped = labels.columns.group != null;
    int[] groupOfRow =
        grouped ? labels.groups.codes() : IntStream.range(0, target.values.length).toArray();
    Groups groups = Groups.ofClasses(groupOfRow, target.strata());
    if (groups.count() < count) {
      throw JobFailure.badInput(
          "The input has %s, too few for %d folds. Lower --folds."
              .formatted(Texts.count(groups.count(), grouped ? "group" : "row"), count));
    }
    int[] foldOfGroup = Stratifier.equalFolds(count).seed(seed).effort(EFFORT).assign(groups);
    List<String> names = IntStream.range(0, count).mapToObj(String::valueOf).toList();
    return new FoldRoles(
        names, Arrays.stream(groupOfRow).map(group -> foldOfGroup[group]).toArray(), holdout);
  }

  public String name(int fold) {
    return names[fold];
  }

  int foldOf(int row) {
    return foldOfRow[row];
  }

  /** The folds that name a model: the one called train, or else each that is left out in turn. */
  public List<Integer> models() {
    return training == NONE ? used().boxed().toList() : List.of(training);
  }

  List<Integer> scoredBy(int model) {
    return training == NONE
        ? List.of(model)
        : used().filter(fold -> fold != training).boxed().toList();
  }

  public int[] trainingRows(int model) {
    return rows(fold -> training == NONE ? fold != model : fold == training);
  }

  public int[] scoredRows(int model) {
    return rows(fold -> training == NONE ? fold == model : fold != training);
  }

  private int[] rows(IntPredicate chosen) {
    return IntStream.range(0, foldOfRow.length)
        .filter(row -> !heldOut[foldOfRow[row]] && chosen.test(foldOfRow[row]))
        .toArray();
  }

  private IntStream used() {
    return IntStream.range(0, names.length).filter(fold -> !heldOut[fold]);
  }

  private static void requireWholeGroups(CodedColumn groups, int[] foldOfRow, List<String> names) {
    int[] groupOfRow = groups.codes();
    int[] foldOfGroup = new int[groups.distinct().size()];
    Arrays.fill(foldOfGroup, NONE);
    BitSet straddling = new BitSet();
    String example = "";
    for (int row = 0; row < groupOfRow.length; row++) {
      int group = groupOfRow[row];
      if (foldOfGroup[group] == NONE) {
        foldOfGroup[group] = foldOfRow[row];
      } else if (foldOfGroup[group] != foldOfRow[row]) {
        if (straddling.isEmpty()) {
          example =
              "%s in %s and %s"
                  .formatted(
                      Texts.quote(groups.get(row)),
                      Texts.quote(names.get(foldOfGroup[group])),
                      Texts.quote(names.get(foldOfRow[row])));
        }
        straddling.set(group);
      }
    }
    if (!straddling.isEmpty()) {
      throw JobFailure.checkFailed(
          "The folds leak: %s in more than one fold, such as %s. Make the folds with split --group, or let screen draw them."
              .formatted(Texts.count(straddling.cardinality(), "group"), example));
    }
  }
}
