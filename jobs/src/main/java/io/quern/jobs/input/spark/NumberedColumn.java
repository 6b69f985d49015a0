package io.quern.jobs.input.spark;

import io.quern.jobs.input.table.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.PrunedScan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table and one more column, made from rows that have their numbers. It is a relation, because
 * Spark stops pruning columns below its own numbering functions.
 */
public final class NumberedColumn extends BaseRelation implements PrunedScan, FixedOrder {
  private final SparkSession session;
  private final Table table;
  private final StructField field;
  private final List<String> from;
  private final Table.CellMaker maker;

  private NumberedColumn(
      SparkSession session,
      Table table,
      StructField field,
      List<String> from,
      Table.CellMaker maker) {
    this.session = session;
    this.table = table;
    this.field = field;
    this.from = from;
    this.maker = maker;
  }

  /** As {@link Table#withColumn}. Nothing for a table without a fixed order. */
  public static Optional<Dataset<Row>> add(
      SparkSession session,
      Table table,
      StructField field,
      List<String> from,
      Table.CellMaker maker) {
    return table.hasFixedOrder()
        ? Optional.of(
            session.baseRelationToDataFrame(new NumberedColumn(session, table, field, from, maker)))
        : Optional.empty();
  }

  @Override
  public SQLContext sqlContext() {
    return session.sqlContext();
  }

  @Override
  public StructType schema() {
    return table.schema().add(field);
  }

  @Override
  public RDD<Row> buildScan(String[] wanted) {
    List<String> scanned =
        Stream.concat(
                from.stream(), Arrays.stream(wanted).filter(name -> !name.equals(field.name())))
            .distinct()
            .toList();
    int[] places = Arrays.stream(wanted).mapToInt(scanned::indexOf).toArray();
    Table.CellMaker cell = maker;
    return table
        .scanNumbered(scanned)
        .map(
            row -> {
              @Nullable Object[] cells = new Object[places.length];
              for (int i = 0; i < cells.length; i++) {
                cells[i] = places[i] < 0 ? cell.make(row) : row.stored(places[i]);
              }
              return RowFactory.create(cells);
            })
        .rdd();
  }
}
