package io.quern.jobs.split.assign;

import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.quern.jobs.input.table.Table;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.output.OutputTable;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.split.aggregate.GroupIds;
import io.quern.jobs.split.aggregate.GroupTotals;
import io.quern.jobs.split.spec.Folds;
import io.quern.jobs.split.spec.Roles;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The fold of every id. Both tables are made from broadcasts, so neither takes a shuffle. */
public final class FoldTable implements Serializable {
  private static final long serialVersionUID = 1;

  public static final String ROWS = "rows";
  public static final String GROUPS = "groups";
  public static final StructType GROUPS_SCHEMA =
      new StructType()
          .add("group_id", StringType, false)
          .add("fold", StringType, false)
          .add("rows", LongType, false)
          .add("group_column", StringType, true)
          .add("cluster", StringType, false);

  /** About 10 MB of Parquet. */
  private static final int IDS_A_FILE = 500_000;

  private final GroupIds ids;
  private final String[] foldNames;
  private final int[] roots;
  private final int[] foldOfRoot;
  private final long[] rows;

  FoldTable(GroupTotals totals, Folds folds, int[] foldOfRoot) {
    this.foldOfRoot = foldOfRoot;
    ids = totals.ids;
    foldNames = folds.names.toArray(String[]::new);
    roots = IntStream.range(0, ids.size()).map(totals.ties::root).toArray();
    rows = totals.rowsById();
  }

  public JavaRDD<Row> groups(JobContext context) {
    Broadcast<FoldTable> folds = context.spark().broadcast(this);
    int count = ids.size();
    List<Integer> starts =
        IntStream.range(0, (count - 1) / IDS_A_FILE + 1)
            .mapToObj(part -> part * IDS_A_FILE)
            .toList();
    return Tasks.each(context, starts)
        .flatMap(
            start ->
                IntStream.range(start, Math.min(count, start + IDS_A_FILE))
                    .mapToObj(folds.value()::groupRow)
                    .iterator());
  }

  private Row groupRow(int id) {
    String column = ids.columnName(ids.column(id));
    return RowFactory.create(
        ids.text(id),
        foldName(id),
        rows[id],
        column.isEmpty() ? null : column,
        ids.qualified(roots[id]));
  }

  private String foldName(int id) {
    return foldNames[foldOfRoot[roots[id]]];
  }

  /** Every column of every row, and then its fold. */
  public OutputTable rows(JobContext context, Table table, Roles roles, String foldName) {
    Broadcast<FoldIndex> index =
        context.spark().broadcast(new FoldIndex(ids, id -> foldOfRoot[roots[id]]));
    String[] names = foldNames;
    OutputTable rows =
        OutputTable.onExecutors(
            ROWS,
            table.schema().add(foldName, StringType, false),
            () -> scan(table, roles, index, names));
    if (roles.byRowNumber()) {
      return rows;
    }
    List<String> idColumns = roles.ids().stream().flatMap(List::stream).distinct().toList();
    int[][] idPlaces = roles.idPlaces(idColumns);
    // An unknown id is no error here: Spark may ask for its fold ahead of a join that drops the
    // row.
    return rows.asQuery(
        () ->
            table.withColumn(
                context.callersSql(),
                DataTypes.createStructField(foldName, StringType, true),
                idColumns,
                row -> foldOf(row, idPlaces, index.value(), names)));
  }

  private static JavaRDD<Row> scan(
      Table table, Roles roles, Broadcast<FoldIndex> index, String[] names) {
    List<String> columns = table.columns();
    int[][] idPlaces = roles.idPlaces(columns);
    return (roles.byRowNumber() ? table.scanNumbered(columns) : table.scan(columns))
        .mapPartitions(
            part -> {
              FoldIndex known = index.value();
              return Tasks.until(
                  () -> part.hasNext() ? withFold(part.next(), idPlaces, known, names) : null);
            });
  }

  private static Row withFold(TableRow row, int[][] idPlaces, FoldIndex index, String[] names) {
    String fold = foldOf(row, idPlaces, index, names);
    if (fold == null) {
      throw JobFailure.disturbed("The table changed while it was read. Run the job again.");
    }
    return row.toRow(fold);
  }

  private static @Nullable String foldOf(
      TableRow row, int[][] idPlaces, FoldIndex index, String[] names) {
    for (int column = 0; column < idPlaces.length; column++) {
      String id = Roles.id(row, idPlaces[column]);
      int fold = id.isEmpty() ? FoldIndex.ABSENT : index.fold(column, id);
      if (fold != FoldIndex.ABSENT) {
        return names[fold];
      }
    }
    return null;
  }
}
