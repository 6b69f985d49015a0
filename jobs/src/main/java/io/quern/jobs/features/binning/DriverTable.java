package io.quern.jobs.features.binning;

import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** An output table whose rows the driver makes on demand. */
public record DriverTable(String name, StructType schema, Supplier<Stream<Row>> rows) {
  public void write(Draft draft) throws IOException {
    draft.write(name, schema, rows.get().iterator());
  }

  public Dataset<Row> dataset(JobContext context) {
    return context.sql().createDataFrame(rows.get().toList(), schema);
  }
}
