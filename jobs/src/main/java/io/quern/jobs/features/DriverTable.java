package io.quern.jobs.features;

import io.quern.jobs.output.Draft;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** An output table whose rows the driver makes on demand. */
record DriverTable(String name, StructType schema, Supplier<Stream<Row>> rows) {
  void write(Draft draft) throws IOException {
    draft.write(name, schema, rows.get().iterator());
  }

  Dataset<Row> dataset(JobContext context) {
    return context.sql().createDataFrame(rows.get().toList(), schema);
  }
}
