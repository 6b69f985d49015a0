package io.quern.jobs.features;

import io.quern.core.PublicApi;
import io.quern.jobs.features.bundle.Packing;
import io.quern.jobs.run.JobContext;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A packed table. Its rows are packed when they are read, from bins that Spark has cached. */
@PublicApi
public final class BundleResult {
  private final JobContext context;
  final Packing packing;

  BundleResult(JobContext context, Packing packing) {
    this.context = context;
    this.packing = packing;
  }

  /** The table {@code features}, which is also the plan. */
  public Dataset<Row> features() {
    return packing.layout().table().dataset(context);
  }

  /** The table {@code rows}. */
  public Dataset<Row> rows() {
    return context.sql().createDataFrame(packing.rows().rows(), packing.rows().schema);
  }

  /** The figures of the manifest's summary. */
  public Map<String, Object> summary() {
    return packing.summary();
  }

  public List<String> warnings() {
    return context.warnings();
  }

  /** Frees the cached bins. Reading {@link #rows} after this reads the input again. */
  public void unpersist() {
    packing.input().close();
  }
}
