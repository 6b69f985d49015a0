package io.quern.jobs.features.screen;

import io.quern.core.boost.Booster;
import io.quern.jobs.features.binning.BinnedInput;
import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.features.source.SourceRow;
import io.quern.jobs.input.table.Spelling;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * What {@code screen} knows of each row beside its features. A column that was not named is empty.
 */
public final class RowLabels implements BinnedInput.Cargo {
  private static final long serialVersionUID = 1;

  /** The columns that are never features. Not a record, as Kryo may have to write it. */
  public static final class Columns implements Serializable {
    private static final long serialVersionUID = 1;

    public final String target;
    final boolean numericTarget;
    public final @Nullable String id;
    public final @Nullable String group;
    public final @Nullable String fold;

    public Columns(
        FeatureSource source,
        String targetName,
        @Nullable String idName,
        @Nullable String groupName,
        @Nullable String foldName) {
      target = source.column("--target", targetName);
      id = idName == null ? null : source.column("--id", idName);
      group = groupName == null ? null : source.column("--group", groupName);
      fold = foldName == null ? null : source.column("--fold-column", foldName);
      DataType type = source.columns().apply(target).dataType();
      numericTarget = type instanceof NumericType;
      if (!numericTarget && !(type instanceof StringType || type instanceof BooleanType)) {
        throw JobFailure.badInput(
            "--target %s is of type %s. A target is a number, a boolean or text."
                .formatted(Texts.quote(target), type.catalogString()));
      }
    }

    public List<String> carried() {
      return Stream.of(target, id, group, fold).filter(Objects::nonNull).toList();
    }
  }

  public final Columns columns;
  final DoubleArrayList numbers = new DoubleArrayList();
  public final CodedColumn classes = new CodedColumn();
  public final CodedColumn ids = new CodedColumn();
  public final CodedColumn groups = new CodedColumn();
  public final CodedColumn folds = new CodedColumn();

  public RowLabels(Columns columns) {
    this.columns = columns;
  }

  @Override
  public void add(SourceRow example) {
    addTarget(example);
    int cell = 1;
    if (columns.id != null) {
      ids.add(required(example, cell++, "id", columns.id));
    }
    if (columns.group != null) {
      groups.add(required(example, cell++, "group", columns.group));
    }
    if (columns.fold != null) {
      folds.add(required(example, cell, "fold", columns.fold));
    }
  }

  void addAll(RowLabels later) {
    numbers.addAll(later.numbers);
    classes.addAll(later.classes);
    ids.addAll(later.ids);
    groups.addAll(later.groups);
    folds.addAll(later.folds);
  }

  long bytes() {
    return 8L * numbers.size() + classes.bytes() + ids.bytes() + groups.bytes() + folds.bytes();
  }

  private void addTarget(SourceRow example) {
    Object value = example.value(0);
    if (value instanceof Number number && Math.abs(number.doubleValue()) <= Booster.MAX_TARGET) {
      // Adding zero makes one class of 0 and -0.
      numbers.add(number.doubleValue() + 0.0);
    } else if (value instanceof Number number && !Double.isNaN(number.doubleValue())) {
      throw example.bad(
          "the target %s is %s, which is too large to learn."
              .formatted(Texts.quote(columns.target), number));
    } else if (value == null || value.equals("") || Spelling.isMissing(value.toString())) {
      throw example.bad(
          "the target %s is missing. Fill it in, or leave such rows out with --where."
              .formatted(Texts.quote(columns.target)));
    } else {
      classes.add(value.toString());
    }
  }

  private static String required(SourceRow example, int cell, String role, String column) {
    String text = example.text(cell);
    if (text == null) {
      throw example.bad(
          "the %s column %s is empty. Fill it in, or leave such rows out with --where."
              .formatted(role, Texts.quote(column)));
    }
    return text;
  }
}
