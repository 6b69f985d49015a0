package io.quern.jobs.output;

import static io.quern.jobs.testing.Quern.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetFilesTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
              "flag boolean, small short, count long not null, share double, `a.b` string, names array<string>")
          .add("ids", DataTypes.createArrayType(DataTypes.IntegerType, false), false)
          .add("code", DataTypes.createArrayType(DataTypes.ByteType, false), false);

  private final Storage storage = new Storage(spark().sparkContext().hadoopConfiguration());
  @TempDir Path folder;

  /** The largest size fills several pages. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 9, 30_000})
  void sparkAndTheDriverReadBackRandomRows(int size) throws IOException {
    Random random = new Random(size);
    List<Row> rows = IntStream.range(0, size).mapToObj(unused -> randomRow(random)).toList();
    var file = storage.resolve(folder.resolve("t.parquet").toString());
    assertThat(ParquetFiles.write(storage, file, SCHEMA, rows.iterator())).isEqualTo(size);

    List<Row> onDriver = new ArrayList<>();
    ParquetFiles.read(storage, file, SCHEMA, onDriver::add);
    assertThat(show(onDriver)).isEqualTo(show(rows));
    assertThat(show(spark().read().parquet(file.toString()).collectAsList())).isEqualTo(show(rows));
  }

  @Test
  void refusesANullThatTheSchemaForbids() {
    StructType schema = StructType.fromDDL("count long not null");
    List<Row> rows = List.of(RowFactory.create((Object) null));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                ParquetFiles.write(
                    storage, storage.resolve(folder + "/t"), schema, rows.iterator()))
        .withMessageContaining("count");
  }

  private static Row randomRow(Random random) {
    byte[] code = new byte[random.nextInt(3) * random.nextInt(30)];
    random.nextBytes(code);
    Object[] names =
        random.ints(random.nextInt(3), 0, 3).mapToObj(i -> i == 0 ? null : "é" + i).toArray();
    Object[] cells = {
      random.nextBoolean(),
      (short) random.nextInt(),
      random.nextLong(),
      random.nextDouble(),
      "w" + random.nextInt(99),
      names,
      random.ints(random.nextInt(3) == 0 ? 0 : random.nextInt(50)).toArray(),
      code
    };
    int blanked = random.nextInt(cells.length);
    cells[blanked] = SCHEMA.fields()[blanked].nullable() ? null : cells[blanked];
    return RowFactory.create(cells);
  }

  private static List<String> show(List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                Arrays.deepToString(
                    IntStream.range(0, row.length()).mapToObj(i -> cell(row, i)).toArray()))
        .toList();
  }

  private static Object cell(Row row, int column) {
    Object value = row.get(column);
    boolean fromSpark =
        value != null
            && SCHEMA.fields()[column].dataType() instanceof ArrayType
            && !value.getClass().isArray();
    return fromSpark ? row.getList(column) : value;
  }
}
