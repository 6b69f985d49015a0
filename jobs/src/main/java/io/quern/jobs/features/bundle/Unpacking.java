package io.quern.jobs.features.bundle;

import io.quern.core.flock.FlockPlan;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.features.binning.KeptCells;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobFailure;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a bundle's rows back as the id, the kept columns and a column of bins for each feature. */
public final class Unpacking {
  private final Table packed;
  private final FeaturePlan layout;
  private final List<String> carried;
  private final List<String> codes;

  public Unpacking(Table packed, FeaturePlan layout) {
    this.packed = packed;
    this.layout = layout;
    codes =
        Stream.concat(
                IntStream.range(0, layout.plan().flocks()).mapToObj(BundleRows::flockColumn),
                Stream.of(BundleRows.OVERFLOW_FEATURES, BundleRows.OVERFLOW_BINS))
            .toList();
    if (!new HashSet<>(packed.columns()).containsAll(codes)) {
      throw JobFailure.usage(
          "These rows are not packed under this plan. They may be unpacked already.");
    }
    carried =
        packed.columns().stream().filter(Predicate.not(new HashSet<>(codes)::contains)).toList();
    BundleRows.requireWritable(
        layout.features().size(),
        "feature",
        "Decode the flocks that you need by the table features.");
    KeptCells.distinctNames(Stream.concat(carried.stream(), layout.names().stream()));
  }

  public StructType schema() {
    Stream<StructField> bins =
        layout.names().stream()
            .map(name -> DataTypes.createStructField(name, DataTypes.IntegerType, false));
    return DataTypes.createStructType(
        Stream.concat(Arrays.stream(packed.schema(carried).fields()), bins).toList());
  }

  public JavaRDD<Row> rows() {
    FlockPlan plan = layout.plan();
    int first = carried.size();
    @Nullable Object[] cold = new Object[first + layout.features().size()];
    IntStream.range(0, layout.features().size())
        .forEach(feature -> cold[first + feature] = layout.bins(feature).cold());
    return packed
        .scan(Stream.concat(carried.stream(), codes.stream()).toList())
        .map(row -> unpack(row, plan, first, cold.clone()));
  }

  /** The carried cells fill both rows up to {@code first}. */
  private static Row unpack(TableRow row, FlockPlan plan, int first, @Nullable Object[] values) {
    for (int cell = 0; cell < first; cell++) {
      values[cell] = row.stored(cell);
    }
    for (int flock = 0; flock < plan.flocks(); flock++) {
      int code = (Integer) Objects.requireNonNull(row.get(first + flock));
      if (code != 0) {
        int feature = plan.featureOf(flock, code);
        values[first + feature] = plan.binOf(feature, code);
      }
    }
    List<?> features = (List<?>) Objects.requireNonNull(row.get(first + plan.flocks()));
    List<?> bins = (List<?>) Objects.requireNonNull(row.get(first + plan.flocks() + 1));
    for (int i = 0; i < features.size(); i++) {
      values[first + (Integer) features.get(i)] = bins.get(i);
    }
    return RowFactory.create(values);
  }
}
