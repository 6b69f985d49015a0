package io.quern.jobs.vocab;

import static io.quern.jobs.testing.Quern.example;
import static io.quern.jobs.testing.Quern.rows;
import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.spark;
import static io.quern.jobs.testing.Quern.summary;
import static io.quern.jobs.testing.Quern.table;
import static io.quern.jobs.testing.Quern.with;
import static io.quern.jobs.testing.Quern.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.testing.Quern;
import io.quern.testing.Shared;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.io.function.IOUnaryOperator;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VocabCommandTest {
  private static final String TEXT = "b a é\r\nb\u3000a Z b\n";
  private static final List<String> COUNTS = List.of("b 3", "a 2", "Z 1", "é 1");

  @TempDir Path folder;

  @Test
  void writesWordsInRankOrderWithTheirCodes() {
    vocab(write(folder.resolve("_notes.txt"), "\uFEFF" + TEXT)).succeeds();
    assertThat(rows(out(), "words"))
        .containsExactly(
            "{\"id\":0,\"word\":\"b\",\"count\":3,\"code\":[0],\"path\":[2]}",
            "{\"id\":1,\"word\":\"a\",\"count\":2,\"code\":[1,1],\"path\":[2,1]}",
            "{\"id\":2,\"word\":\"Z\",\"count\":1,\"code\":[1,0,1],\"path\":[2,1,0]}",
            "{\"id\":3,\"word\":\"é\",\"count\":1,\"code\":[1,0,0],\"path\":[2,1,0]}");
    assertThat(table(out(), "words").schema().catalogString())
        .isEqualTo("struct<id:int,word:string,count:bigint,code:array<tinyint>,path:array<int>>");
  }

  @ParameterizedTest
  @CsvSource({
    "news.en, 21180, 5731, 526, 95596",
    "prose, 333622, 40194, 6288, 2673434",
    "scripts, 151396, 56897, 3610, 812617"
  })
  void matchesPythonOnRealText(
      String corpus, long tokens, long distinct, long kept, long weighted) {
    with(
            "taskSize",
            "300k",
            () -> run("vocab", "--input", Shared.path("data/vocab/" + corpus), "--output", out()))
        .succeeds();
    assertThat(
            List.of("tokens", "distinct_words", "kept_words", "weighted_length").stream()
                .map(key -> summary(out()).get(key).asLong()))
        .containsExactly(tokens, distinct, kept, weighted);
  }

  @Test
  void exportsWhatTheReferenceToolsWrite() throws IOException {
    run(
            "vocab",
            "--input",
            Shared.path("data/vocab/news.en"),
            "--output",
            out(),
            "--export",
            "glove,word2vec")
        .succeeds();
    assertThat(Files.readAllLines(out().resolve("export/glove.vocab")))
        .isEqualTo(Shared.lines("golden/vocab/glove.vocab.gz"));
    assertThat(Files.readAllLines(out().resolve("export/word2vec.vocab")))
        .startsWith("</s> 1000")
        .containsExactlyInAnyOrderElementsOf(Shared.lines("golden/vocab/word2vec.vocab.gz"));
  }

  @Test
  void exportsFollowEachToolsRules() throws IOException {
    vocab(
            write(folder.resolve("t.txt"), "</s> caf café cafe Z\n\n"),
            "--export",
            "glove,word2vec,paddle")
        .succeeds();
    assertThat(Files.readAllLines(out().resolve("export/word2vec.vocab")))
        .containsExactly("</s> 3", "Z 1", "caf 1", "cafe 1", "café 1");
    assertThat(Files.readAllLines(out().resolve("export/glove.vocab")))
        .containsExactly("</s> 1", "Z 1", "café 1", "caf 1", "cafe 1");
    assertThat(Files.readAllLines(out().resolve("export/paddle/dict_pcode")).get(0))
        .matches("café\t[01]( [01]){2}( -1){37}");
  }

  @Test
  void neitherTaskSizeNorMemoryChangesTheResult() throws IOException {
    Path line =
        write(
            folder.resolve("line.txt"),
            Files.readString(example("corpus.txt")).replace('\n', '\u00A0').repeat(20));
    vocab(line, "--max-size", 90).succeeds();
    List<String> whole = rows(out(), "words");
    assertThat(whole).hasSize(90);
    for (Map.Entry<String, String> setting :
        Map.of("taskSize", "9k", "tableSize", "1k", "resultSize", "1").entrySet()) {
      with(setting.getKey(), setting.getValue(), () -> vocab(line, "--max-size", 90)).succeeds();
      assertThat(rows(out(), "words")).as(setting.getKey()).isEqualTo(whole);
    }
  }

  @Test
  void readsEveryMemberOfAnArchiveAndRefusesHalfOfOne() throws IOException {
    Map<String, IOUnaryOperator<OutputStream>> packers =
        Map.of(
            "gz",
            GZIPOutputStream::new,
            "bz2",
            BZip2CompressorOutputStream::new,
            "zst",
            out -> new ZstdOutputStream(out).setLong(27));
    for (Map.Entry<String, IOUnaryOperator<OutputStream>> packer : packers.entrySet()) {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      for (String member : TEXT.split("(?<=\n)", -1)) {
        try (OutputStream out = packer.getValue().apply(packed)) {
          out.write(member.getBytes(UTF_8));
        }
      }
      Path file = write(folder.resolve("t.txt." + packer.getKey()), packed.toByteArray());
      vocab(file).succeeds();
      assertThat(counts()).isEqualTo(COUNTS);
      vocab(write(file, Arrays.copyOf(packed.toByteArray(), 15))).fails(3, file + " is truncated");
    }
  }

  @Test
  void bytesThatAreNotUtf8HaveTwoWaysOut() {
    Path latin = write(folder.resolve("latin.txt"), "a\ncafé a".getBytes(ISO_8859_1));
    vocab(latin).fails(3, "latin.txt, line 2", "--encoding", "--skip-invalid");
    vocab(latin, "--encoding", "latin1").succeeds();
    assertThat(counts()).containsExactly("a 2", "café 1");
    for (String encoding : List.of("UTF-8", "US-ASCII")) {
      assertThat(vocab(latin, "--skip-invalid", "--encoding", encoding).succeeds().err())
          .contains("Skipped 1 token with");
      assertThat(counts()).containsExactly("a 2");
    }
    vocab(write(folder.resolve("wide.txt"), TEXT.getBytes(UTF_16)), "--encoding", "UTF-16")
        .succeeds();
    assertThat(counts()).isEqualTo(COUNTS);
  }

  @Test
  void recordsAreNeverCountedAsPlainText() {
    String json =
        "{\"text\": \"b a \\u00e9\\nb\"}\n{\"text\": null}\n{\"text\": \"a Z b\", \"n\": 1}\n";
    Path lines = write(folder.resolve("t.jsonl"), json);
    vocab(lines).fails(2, "--text-column");
    vocab(write(folder.resolve("part-0"), json)).fails(2, "looks like JSON Lines");
    vocab(lines, "--text-column", "text").succeeds();
    assertThat(counts()).isEqualTo(COUNTS);

    write(lines, json + "{\"text\": \"cut\n{\"text\": \"half\\ud83d\"}");
    vocab(lines, "--text-column", "text").fails(3, "t.jsonl, line 4", "--skip-invalid");
    vocab(lines, "--text-column", "text", "--skip-invalid").succeeds();
    assertThat(counts()).isEqualTo(COUNTS);
    assertThat(summary(out()).get("skipped_records").asInt()).isEqualTo(1);

    spark()
        .createDataset(List.of(TEXT, "other"), Encoders.STRING())
        .write()
        .parquet(folder.resolve("pq").toString());
    vocab(folder.resolve("pq"), "--text-column", "value", "--where", "value != 'other'").succeeds();
    assertThat(counts()).isEqualTo(COUNTS);
  }

  @Test
  void aDictionaryTurnsAllElseIntoOneWord() {
    Path list = write(folder.resolve("list.txt"), "\uFEFFA\r\n\r\nz 17\nunseen\n");
    vocab(write(folder.resolve("t.txt"), TEXT), "--dictionary", list, "--lowercase").succeeds();
    assertThat(counts()).containsExactly("<UNK> 4", "a 2", "z 1");
  }

  @Test
  void anEmptyVocabularySaysWhy() {
    run("vocab", "--input", write(folder.resolve("t.txt"), TEXT), "--output", out())
        .fails(3, "count of 3", "--min-count 5");
    vocab(write(folder.resolve("t.txt"), "")).fails(3, "no words");
    assertThat(out()).doesNotExist();
  }

  @Test
  void aSparkProgramGetsTheCommandsTable() {
    vocab(example("corpus.txt")).succeeds();
    VocabOptions options = VocabOptions.builder().minCount(1).build();
    for (VocabResult result :
        List.of(
            Vocab.run(spark(), List.of(example("corpus.txt").toString()), options),
            Vocab.run(spark().read().text(example("corpus.txt").toString()), options))) {
      assertThat(result.words().toJSON().collectAsList())
          .containsExactlyInAnyOrderElementsOf(rows(out(), "words"));
    }
    Path latin = write(folder.resolve("latin.txt"), "café".getBytes(ISO_8859_1));
    assertThatThrownBy(() -> Vocab.run(spark(), List.of(latin.toString()), options))
        .isInstanceOf(JobFailure.class);
  }

  private Quern.Run vocab(Path input, Object... options) {
    return run(
        "vocab",
        "--input",
        input,
        "--output",
        out(),
        "--overwrite",
        "--min-count",
        1,
        List.of(options));
  }

  private List<String> counts() {
    return table(out(), "words").orderBy("id").collectAsList().stream()
        .map(row -> row.get(1) + " " + row.get(2))
        .toList();
  }

  private Path out() {
    return folder.resolve("out");
  }
}
