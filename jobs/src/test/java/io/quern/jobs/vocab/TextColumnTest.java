package io.quern.jobs.vocab;

import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.spark;
import static io.quern.jobs.testing.Quern.summary;
import static io.quern.jobs.testing.Quern.table;
import static io.quern.jobs.testing.Quern.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text inside records, records without text, and text that another tool cannot take. */
class TextColumnTest {
  private static final String CHAT =
      """
      {"messages": [{"role": "user", "content": "red kite"}, {"role": "bot", "content": "kite\\nred"}], "tags": ["a b", "a"]}
      {"messages": [{"role": "user", "content": "red"}, {"role": "bot", "content": null}], "tags": ["a"]}
      {"other": "lost words"}
      """;

  @TempDir Path folder;

  private List<Object> vocab(Path input, String column) {
    return List.of(
        "vocab",
        "--input",
        input,
        "--text-column",
        column,
        "--min-count",
        1,
        "--overwrite",
        "--output",
        folder.resolve("words"));
  }

  private List<String> words() {
    return table(folder.resolve("words"), "words").select("word", "count").collectAsList().stream()
        .map(row -> row.mkString(" "))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "parquet"})
  void followsStructsAndArraysAndCountsRecordsWithoutText(String format) {
    Path input = write(folder.resolve("chat.jsonl"), CHAT);
    if (format.equals("parquet")) {
      spark().read().json(input.toString()).write().parquet(folder.resolve("chat").toString());
      input = folder.resolve("chat");
    }
    run(vocab(input, "messages")).fails(2, "'messages.content'");
    run(vocab(input, "messages.contnt")).fails(2, "No record has text");
    run(vocab(input, "tags")).succeeds();
    assertThat(words()).containsExactlyInAnyOrder("a 3", "b 1");
    assertThat(run(vocab(input, "messages.content")).succeeds().err())
        .contains("absent or null in 1 record");
    assertThat(words()).containsExactlyInAnyOrder("red 3", "kite 2");

    List<Object> reading = List.of("--input", input, "--text-column", "messages.content");
    run("encode", reading, "--vocab", folder.resolve("words"), "--output", folder.resolve("ids"))
        .succeeds();
    assertThat(
            table(folder.resolve("ids"), "tokens").selectExpr("sum(size(ids))").first().getLong(0))
        .isEqualTo(5);
    run("bpe", reading, "--size", 258, "--output", folder.resolve("bpe")).succeeds();
    for (String output : List.of("words", "ids", "bpe")) {
      assertThat(summary(folder.resolve(output)).get("records_without_text").asInt()).isEqualTo(1);
    }
  }

  @Test
  void followsArraysAndMapsInsideEachOther() {
    Path input = folder.resolve("pages");
    spark()
        .sql("select array(array(map('words', array(array('a b'), array('a', null))))) as pages")
        .write()
        .parquet(input.toString());
    run(vocab(input, "pages")).fails(2, "'pages.words'");
    run(vocab(input, "pages.words")).succeeds();
    assertThat(words()).containsExactly("a 2", "b 1");
  }

  @Test
  void paddleDictSaysThatItCountsSyntax() {
    Path input = write(folder.resolve("chat.jsonl"), CHAT);
    assertThat(
            run(
                    "paddle-dict",
                    "--data_path",
                    input,
                    "--freq",
                    0,
                    "--dict_path",
                    folder.resolve("out/dict"))
                .succeeds()
                .err())
        .contains("chat.jsonl is counted as plain text");
  }

  @Test
  void theGloveExportLeavesOutWordsThatGloveWouldCut() throws IOException {
    Path input =
        write(folder.resolve("t.txt"), "é".repeat(500) + " " + "y".repeat(999) + " cat cat");
    Path out = folder.resolve("out");
    assertThat(
            run("vocab", "--input", input, "--min-count", 1, "--export", "glove", "--output", out)
                .succeeds()
                .err())
        .contains("leaves out 1 word");
    assertThat(Files.readAllLines(out.resolve("export/glove.vocab")))
        .containsExactly("cat 2", "y".repeat(999) + " 1");
  }
}
