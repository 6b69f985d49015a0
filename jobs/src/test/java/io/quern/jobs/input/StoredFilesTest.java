package io.quern.jobs.input;

import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.spark;
import static io.quern.jobs.testing.Quern.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet as other programs write it, archives, and folders with something amiss. */
class StoredFilesTest {
  @TempDir Path folder;

  private Path parquet(String name, String... columns) {
    Path path = folder.resolve(name);
    spark().range(0, 2, 1, 1).selectExpr(columns).write().parquet(path.toString());
    return path.getParent();
  }

  /** One row, of types that Spark does not write. */
  private Path foreign(String name, String columns, Consumer<Group> fill) throws IOException {
    Path path = folder.resolve(name);
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + columns + "}");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(hadoop(path)).withType(schema).build()) {
      Group row = new SimpleGroup(schema);
      fill.accept(row);
      writer.write(row);
    }
    return path;
  }

  private static org.apache.hadoop.fs.Path hadoop(Path path) {
    return new org.apache.hadoop.fs.Path(path.toUri());
  }

  private static Opened open(Path input) {
    return Opened.of(input, Map.of("format", "parquet"));
  }

  @Test
  void nanosecondsAreReadAndTheirLossIsReported() throws IOException {
    String columns =
        "optional int64 t (TIMESTAMP(NANOS,true)); optional int64 local (TIMESTAMP(NANOS,false));";
    Opened copy =
        open(foreign(
                "t.parquet",
                columns,
                row -> row.append("t", -1L).append("local", 1_577_836_800_000_001_000L)))
            .forCopy();
    assertThat(copy.rows())
        .containsExactly("1969-12-31T23:59:59.999999Z|2020-01-01T00:00:00.000001");
    assertThat(copy.warnings()).singleElement().asString().contains("'t'", "nanoseconds");
  }

  @Test
  void anUnreadableColumnStopsOnlyWhatNeedsIt() throws IOException {
    Path file =
        foreign(
            "t.parquet",
            "optional int64 at (TIME(MICROS,false)); optional fixed_len_byte_array(2) h (FLOAT16);"
                + " optional binary wide (DECIMAL(50,2));"
                + " optional binary s (STRING); optional int32 u (INTEGER(8,false));"
                + " optional group l (LIST) { repeated group list { optional double element; } }",
            row ->
                row.append("at", 5L)
                    .append("s", "x")
                    .append("u", 200)
                    .addGroup("l")
                    .addGroup(0)
                    .add(0, 1.5));
    assertThat(open(file).rows("s", "u", "l")).containsExactly("x|200|[1.5]");
    assertThatThrownBy(() -> open(file).rows("h")).hasMessageContainingAll("'h'", "FLOAT16");
    assertThatThrownBy(() -> open(file).forCopy())
        .hasMessageContainingAll("cannot read", "--no-rows");
    assertThatThrownBy(() -> Opened.of(file, Map.of("where", "at is null")))
        .hasMessageContaining("'at'");
    assertThat(
            Opened.of(file, Map.of("column", List.of("at=NULL", "h=NULL", "wide=NULL")))
                .forCopy()
                .rows("s", "h"))
        .containsExactly("x|null");
  }

  @Test
  @SuppressWarnings("deprecation") // The methods that Parquet 1.13 and 1.17 share.
  void aMissingCodecIsNamed() throws IOException {
    Path file = folder.resolve("t.parquet");
    MessageType schema = MessageTypeParser.parseMessageType("message m { required int32 n; }");
    ColumnDescriptor column = schema.getColumns().get(0);
    ParquetFileWriter writer = new ParquetFileWriter(new Configuration(), schema, hadoop(file));
    writer.start();
    writer.startBlock(1);
    writer.startColumn(column, 1, CompressionCodecName.BROTLI);
    writer.writeDataPage(
        1,
        4,
        BytesInput.fromInt(7),
        Statistics.createStats(column.getPrimitiveType()),
        Encoding.RLE,
        Encoding.RLE,
        Encoding.PLAIN);
    writer.endColumn();
    writer.endBlock();
    writer.end(Map.of());
    run("split", "--input", file, "--labels", "n", "--output", folder.resolve("o"))
        .fails(3, "brotli");
  }

  @Test
  void aColumnWithoutValuesTakesTheTypeOfTheOthers() {
    parquet("t/a", "id", "int(null) as note", "array_compact(array(int(null))) as tags");
    Opened copy =
        open(parquet("t/b", "int(id) as id", "'x' as note", "array('y') as tags")).forCopy();
    assertThat(copy.rows()).containsExactly("0|null|[]", "1|null|[]", "0|x|[y]", "1|x|[y]");
    assertThat(copy.warnings()).isEmpty();
  }

  @Test
  void onlyCopiedColumnsMayBeLackingInAFile() {
    parquet("t/a", "id", "'a' as y");
    Path both = parquet("t/b", "id", "'b' as label");
    run("split", "--input", both, "--labels", "y", "--output", folder.resolve("o"))
        .fails(3, "lacks 'y'");
    Opened copy = open(both).forCopy();
    assertThat(copy.rows("y", "label")).containsExactly("a|null", "a|null", "null|b", "null|b");
    assertThat(copy.warnings()).hasSize(2).allMatch(warning -> warning.contains("lacks"));
  }

  @Test
  void typesAreWidenedOnlyWithoutLoss() {
    parquet("t/a", "id + 9007199254740992 as big", "id as small", "'007' as code");
    Opened both = open(parquet("t/b", "double(id) as big", "double(0.5) as small", "id as code"));
    assertThat(both.rows("small")).containsExactly("0.0", "1.0", "0.5", "0.5");
    assertThatThrownBy(() -> both.rows("big")).hasMessageContainingAll("'big'", "bigint", "double");
    assertThatThrownBy(() -> both.rows("code"))
        .hasMessageContainingAll("'code'", "string", "bigint");
  }

  @Test
  void decimalsAreWidenedOnlyIfAllDigitsFit() {
    parquet("t/a", "cast(1 as decimal(38,0)) as wide", "cast(1 as decimal(9,0)) as narrow");
    Opened both =
        open(
            parquet(
                "t/b",
                "cast(0.25 as decimal(38,18)) as wide",
                "cast(0.25 as decimal(3,2)) narrow"));
    assertThat(both.rows("narrow")).containsExactly("1.00", "1.00", "0.25", "0.25");
    assertThatThrownBy(() -> both.rows("wide")).hasMessageContaining("decimal(38,18)");
  }

  @Test
  void foldersAreColumnsWhereverTheyStand() {
    for (String part : List.of("site=1/raw/day=1", "site=2/raw/day=2", "test/site=3/day=3")) {
      parquet("t/" + part, "'x' as note");
    }
    assertThat(open(folder.resolve("t")).rows("site", "day"))
        .containsExactly("1|1", "1|1", "2|2", "2|2", "3|3", "3|3");
  }

  @Test
  void aFolderMayRepeatAColumnButNotReplaceItsValues() {
    parquet(
        "t/month=01/day=2024-01-02/y=z/id=0",
        "1 as month",
        "timestamp'2024-01-02' as day",
        "'a' as Y",
        "id");
    Opened opened = open(folder.resolve("t"));
    assertThat(opened.rows("month", "day")).containsOnly("01|2024-01-02");
    assertThatThrownBy(() -> opened.rows("Y")).hasMessageContaining("'a' in a row but 'z'");
    assertThatThrownBy(() -> opened.rows("id")).hasMessageContaining("'1' in a row but '0'");
  }

  @ParameterizedTest
  @CsvSource({"snappy,header", "snappy,page", "zstd,page", "gzip,page", "snappy,footer"})
  void damageIsBadInput(String codec, String where) throws IOException {
    Path written = folder.resolve("written");
    spark()
        .range(0, 100, 1, 1)
        .selectExpr("repeat(string(id), 50) as text")
        .write()
        .option("compression", codec)
        .parquet(written.toString());
    byte[] bytes;
    try (Stream<Path> files = Files.list(written)) {
      bytes =
          Files.readAllBytes(
              files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow());
    }
    int tail = bytes.length - 8;
    int footer = tail - ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(tail);
    int from = Map.of("header", 4, "page", 32, "footer", footer).getOrDefault(where, 0);
    Arrays.fill(bytes, from, from + 40, (byte) -1);
    Path file = write(folder.resolve("t.parquet"), bytes);
    run("vocab", "--input", file, "--text-column", "text", "--output", folder.resolve("o"))
        .fails(3, "t.parquet", "damaged");
  }

  @Test
  void ancientDatesAreReadUnderTheDefaultOfSpark35() throws IOException {
    Path file =
        foreign("t.parquet", "optional int32 born (DATE);", row -> row.append("born", -719_162));
    spark().conf().set("spark.sql.parquet.datetimeRebaseModeInRead", "EXCEPTION");
    try {
      assertThat(open(file).rows()).containsExactly("0001-01-01");
    } finally {
      spark().conf().unset("spark.sql.parquet.datetimeRebaseModeInRead");
    }
  }

  @Test
  void aZstdFileCutInsideAnyFrameIsRefused() {
    byte[] first = Zstd.compress("n\n1\n".getBytes(UTF_8));
    byte[] both = ArrayUtils.addAll(first, Zstd.compress("2\n3\n".getBytes(UTF_8)));
    Path file = write(folder.resolve("t.csv.zst"), both);
    assertThat(Opened.of(file, Map.of()).rows()).containsExactly("1", "2", "3");
    for (int length : List.of(5, first.length + 1, first.length + 7, both.length - 1)) {
      write(file, Arrays.copyOf(both, length));
      assertThatThrownBy(() -> Opened.of(file, Map.of())).hasMessageContaining("is truncated");
    }
  }

  @Test
  void aBrokenLinkIsRefusedUnlessItIsLeftOut() throws IOException {
    write(folder.resolve("a.csv"), "n\n1\n");
    Files.createSymbolicLink(folder.resolve("b.csv"), folder.resolve("gone/b.csv"));
    for (Path input : List.of(folder, folder.resolve("*.csv"))) {
      assertThatThrownBy(() -> Opened.of(input, Map.of())).hasMessageContaining("b.csv is a link");
    }
    assertThat(Opened.of(folder, Map.of("include", "a*")).rows()).containsExactly("1");
  }

  @Test
  void onlyAStreamsCommittedPartsAreRead() {
    for (String part : List.of("expired", "old", "new", "unfinished")) {
      write(folder.resolve("day=1/" + part + ".csv"), "part\n" + part + "\n");
    }
    Map.of("8", "expired", "9.compact", "old", "10", "new")
        .forEach(
            (batch, part) ->
                write(
                    folder.resolve("_spark_metadata/" + batch),
                    "v1\n{\"path\":\"file:///moved/day=1/%s.csv\",\"action\":\"add\"}"
                        .formatted(part)));
    Opened stream = Opened.of(folder, Map.of());
    assertThat(stream.rows("part")).containsExactly("new", "old");
    assertThat(stream.warnings()).isEmpty();
  }
}
