package io.quern.jobs.vocab;

import io.quern.core.PublicApi;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Tally;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** An encoded corpus. The text is read when {@link #tokens} is computed. */
@PublicApi
public final class EncodeResult {
  private final JobContext context;
  final StructType schema;
  final JavaRDD<Row> rows;
  final Tally tally;
  final int unknownId;

  EncodeResult(
      JobContext context, StructType schema, JavaRDD<Row> rows, Tally tally, int unknownId) {
    this.context = context;
    this.schema = schema;
    this.rows = rows;
    this.tally = tally;
    this.unknownId = unknownId;
  }

  /** The table {@code tokens}: source, position, ids, then any kept columns. */
  public Dataset<Row> tokens() {
    return context.sql().createDataFrame(rows, schema);
  }

  /** The id written for unknown words, or -1 where they are dropped. */
  public int unknownId() {
    return unknownId;
  }
}
