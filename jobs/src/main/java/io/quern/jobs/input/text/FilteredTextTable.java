package io.quern.jobs.input.text;

import io.quern.jobs.input.spark.SparkTables;
import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Tasks;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * A text table under {@code --where}. Spark SQL judges the typed rows once and leaves a bit for
 * each; scans then read the files themselves, so cells keep their spelling and their lines.
 */
final class FilteredTextTable extends Table {
  private static final String INDEX = "__quern_index";

  private final TextTable table;
  private final Broadcast<long[][]> kept;

  private FilteredTextTable(TextTable table, Broadcast<long[][]> kept) {
    this.table = table;
    this.kept = kept;
  }

  static Table of(JobContext context, TextTable table, String condition) {
    context.phase("Filtering the table");
    JavaRDD<Row> indexed =
        table
            .scan(table.columns())
            .mapPartitions(
                rows -> {
                  int[] index = {0};
                  return Tasks.until(() -> rows.hasNext() ? rows.next().toRow(index[0]++) : null);
                });
    Dataset<Row> all =
        context.sql().createDataFrame(indexed, table.schema().add(INDEX, DataTypes.IntegerType));
    long[][] bits =
        SparkTables.filter(all, condition)
            .select(INDEX)
            .javaRDD()
            .mapPartitions(FilteredTextTable::toBits)
            .collect()
            .toArray(long[][]::new);
    if (bits.length == 0) { // Spark plans no scan for a condition that is always false.
      bits = new long[indexed.getNumPartitions()][0];
    }
    return new FilteredTextTable(table, context.spark().broadcast(bits));
  }

  private static Iterator<long[]> toBits(Iterator<Row> indexes) {
    BitSet bits = new BitSet();
    indexes.forEachRemaining(row -> bits.set(row.getInt(0)));
    return List.of(bits.toLongArray()).iterator();
  }

  @Override
  public JavaRDD<TableRow> scan(List<String> columns) {
    Broadcast<long[][]> bits = kept;
    long[] firstNumbers = firstNumbers();
    return table
        .scan(columns)
        .mapPartitionsWithIndex(
            (partition, rows) ->
                keep(rows, BitSet.valueOf(bits.value()[partition]), firstNumbers[partition]),
            true);
  }

  private static Iterator<TableRow> keep(Iterator<TableRow> rows, BitSet bits, long firstNumber) {
    int[] index = {0};
    long[] number = {firstNumber};
    return Tasks.until(
        () -> {
          while (rows.hasNext()) {
            TableRow row = rows.next();
            if (bits.get(index[0]++)) {
              return TextScan.renumber(row, number[0]++);
            }
          }
          return null;
        });
  }

  /** The kept rows before each partition, and last their total. */
  private long[] firstNumbers() {
    long[][] bits = kept.value();
    long[] first = new long[bits.length + 1];
    for (int partition = 0; partition < bits.length; partition++) {
      first[partition + 1] = first[partition] + BitSet.valueOf(bits[partition]).cardinality();
    }
    return first;
  }

  @Override
  public JavaRDD<TableRow> scanNumbered(List<String> columns) {
    return scan(columns);
  }

  @Override
  public long count() {
    return firstNumbers()[kept.value().length];
  }

  @Override
  public Table withText(Collection<String> columns) {
    return new FilteredTextTable(table.withText(columns), kept);
  }

  @Override
  public StructType schema() {
    return table.schema();
  }

  @Override
  public Optional<String> whyNotNumeric(String column) {
    return table.whyNotNumeric(column);
  }

  @Override
  public long skipped() {
    return table.skipped();
  }
}
