package io.quern.jobs.split.aggregate;

import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import org.apache.spark.api.java.JavaRDD;

/** A table, and what is read from its rows. */
public record Scan(Table table, RowShape shape) {
  /** Numbers also say where a bad time or a duplicate stands. */
  JavaRDD<TableRow> rows() {
    return shape.numbered() || shape.time() != null || shape.listsCopies()
        ? table.scanNumbered(shape.columns())
        : table.scan(shape.columns());
  }
}
