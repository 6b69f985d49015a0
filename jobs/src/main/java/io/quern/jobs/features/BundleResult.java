package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.core.flock.Bins;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** A packed table. Its rows are packed when they are read, from bins that Spark has cached. */
@PublicApi
public final class BundleResult {
  private final JobContext context;
  final Layout layout;
  final BinnedInput<?> input;
  final BundleRows packed;
  private final Map<String, Object> summary = new LinkedHashMap<>();

  /** Clashes are counted only under an earlier plan: a run's own plan has none. */
  BundleResult(
      JobContext context,
      Layout layout,
      BinnedInput<?> input,
      BundleRows packed,
      BundleRows.@Nullable Clashes clashes) {
    this.context = context;
    this.layout = layout;
    this.input = input;
    this.packed = packed;
    summary.put("rows", input.rows());
    summary.put("features", layout.features().size());
    summary.put(
        "categorical_features", layout.features().stream().filter(Feature::categorical).count());
    summary.put("flocks", layout.plan().flocks());
    summary.put("unseen_levels", countUnseenLevels());
    summary.put("overflow_cells", clashes == null ? 0L : clashes.cells());
    summary.put("overflow_rows", clashes == null ? 0L : clashes.rows());
    if (clashes != null) {
      summary.put("ignored_cells", input.ignoredCells());
      if (input.ignoredCells() > 0) {
        context.warn(
            "Left out for having an index that the plan lacks: %s."
                .formatted(Texts.count(input.ignoredCells(), "cell")));
      }
    }
  }

  /** The table {@code features}, which is also the plan. */
  public Dataset<Row> features() {
    return layout.table().dataset(context);
  }

  /** The table {@code rows}. */
  public Dataset<Row> rows() {
    return context.sql().createDataFrame(packed.rows(), packed.schema);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    return Collections.unmodifiableMap(summary);
  }

  public List<String> warnings() {
    return context.warnings();
  }

  /** Frees the cached bins. Reading {@link #rows} after this reads the input again. */
  public void unpersist() {
    input.close();
  }

  private long countUnseenLevels() {
    long cells = 0;
    List<String> names = new ArrayList<>();
    for (int feature = 0; feature < layout.features().size(); feature++) {
      Bins bins = layout.bins(feature);
      long unseen = bins.isCategorical() ? input.rowsIn(feature, bins.missing() - 1) : 0;
      if (unseen > 0) {
        cells += unseen;
        names.add(layout.features().get(feature).name());
      }
    }
    if (cells > 0) {
      context.warn(
          "Levels that the plan does not list share a bin: %s of %s."
              .formatted(Texts.count(cells, "cell"), Texts.quoteAll(names)));
    }
    return cells;
  }
}
