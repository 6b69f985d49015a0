package io.quern.jobs.features.screen;

import io.quern.jobs.features.source.FeatureSource;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** The columns that are never features. Not a record, as Kryo may have to write it. */
public final class LabelColumns implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * The columns as the user named them.
   *
   * @param groupsAreOneKey whether rows belong together only if all the group columns agree, as the
   *     records of a split do, and not if any does
   */
  public record Names(
      String target,
      @Nullable String id,
      List<String> groups,
      boolean groupsAreOneKey,
      @Nullable String fold,
      @Nullable String weight) {
    public Stream<@Nullable String> all() {
      return Stream.concat(Stream.of(target, id, fold, weight), groups.stream());
    }
  }

  public final String target;
  public final @Nullable String fold;
  final boolean numericTarget;
  final @Nullable String id;
  final @Nullable String weight;
  final String[] groups;
  final boolean groupsAreOneKey;

  public LabelColumns(FeatureSource source, Names names) {
    target = source.column("--target", names.target);
    id = names.id == null ? null : source.column("--id", names.id);
    fold = names.fold == null ? null : source.column("--fold-column", names.fold);
    weight = names.weight == null ? null : source.column("--weight", names.weight);
    groups = source.resolve(names.groups).toArray(String[]::new);
    groupsAreOneKey = names.groupsAreOneKey;
    DataType type = source.columns().apply(target).dataType();
    numericTarget = type instanceof NumericType;
    if (!numericTarget && !(type instanceof StringType || type instanceof BooleanType)) {
      throw JobFailure.badInput(
          "--target %s is of type %s. A target is a number, a boolean or text."
              .formatted(Texts.quote(target), type.catalogString()));
    }
    if (weight != null && !(source.columns().apply(weight).dataType() instanceof NumericType)) {
      throw JobFailure.badInput(
          source
                  .whyNotNumeric(weight)
                  .orElse("The column %s is not numeric.".formatted(Texts.quote(weight)))
              + " --weight needs numbers.");
    }
  }

  /** In the order in which {@link RowLabels} reads them. */
  public List<String> carried() {
    return Stream.concat(Stream.of(target, id, fold, weight), Arrays.stream(groups))
        .filter(Objects::nonNull)
        .toList();
  }
}
