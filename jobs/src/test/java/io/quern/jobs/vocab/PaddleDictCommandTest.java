package io.quern.jobs.vocab;

import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.spark;
import static io.quern.jobs.testing.Quern.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.quern.core.text.WordList;
import io.quern.jobs.output.OutputFile;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.testing.Quern;
import io.quern.jobs.vocab.words.Export;
import io.quern.jobs.vocab.words.Vocabulary;
import io.quern.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PaddleDictCommandTest {
  @TempDir Path folder;

  @Test
  void givesTheScriptsCountsWithAnOptimalTree() throws IOException {
    Path news = Shared.path("data/vocab/news.en");
    assertThat(paddle(news).succeeds().out()).contains("weighted length: 71,510");
    assertThat(lines(""))
        .containsExactlyInAnyOrderElementsOf(Shared.lines("golden/vocab/paddle-plain.dict.gz"));

    Path list = Shared.path("golden/vocab/other_dict.txt.gz");
    assertThat(paddle(news, "--with_other_dict", "--other_dict_path", list).succeeds().out())
        .contains("weighted length: 95,965");
    assertThat(lines(""))
        .containsExactlyInAnyOrderElementsOf(Shared.lines("golden/vocab/paddle-other.dict.gz"));
  }

  @Test
  void writesThreeFilesInTheScriptsLayout() throws IOException {
    write(folder.resolve("in/news.en-00000-of-00100"), "unread unread unread");
    write(folder.resolve("in/news.en-00007-of-00100"), "The he he, a a once");
    assertThat(paddle(folder.resolve("in"), "--freq", 1).succeeds().err())
        .contains("left 1 file unread", "only 1 are there");
    assertThat(lines("")).containsExactly("he 3", "a 2");
    assertThat(lines("_ptable"))
        .containsExactly("a\t0" + " -1".repeat(39), "he\t0" + " -1".repeat(39));
    assertThat(lines("_pcode"))
        .containsExactly("a\t0" + " -1".repeat(39), "he\t1" + " -1".repeat(39));
    assertThat(folder.resolve("out").toFile().list()).hasSize(3);
  }

  @Test
  void survivesWhatCrashesTheScript() throws IOException {
    Path text = write(folder.resolve("in/any.txt"), "one caf\u00E9 one".getBytes(ISO_8859_1));
    paddle(text.getParent(), "--freq", 1).succeeds();
    assertThat(lines("_ptable")).containsExactly("one\t-1" + " -1".repeat(39));
    paddle(
            text,
            "--freq",
            0,
            "--with_other_dict",
            "--other_dict_path",
            write(folder.resolve("list"), "unseen\n\n"))
        .succeeds();
    assertThat(lines("")).containsExactly("<UNK> 3", "unseen 1");

    paddle(text).fails(3, "--freq 5");
    assertThat(lines("")).containsExactly("<UNK> 3", "unseen 1");
    run("paddle-dict", "--data_path", text.getParent(), "--dict_path", text)
        .fails(2, "also read as input");
  }

  @Test
  void widensItsTablesForACodePastForty() throws IOException {
    WordList words = new WordList();
    Stream.iterate(new long[] {1, 1}, pair -> new long[] {pair[1], pair[0] + pair[1]})
        .limit(42)
        .forEach(pair -> words.add("w" + words.size(), pair[0]));
    Files.createDirectories(folder.resolve("out"));
    List<String> warnings =
        JobContext.call(
            spark(),
            context -> {
              for (OutputFile file :
                  Export.paddle(context, Vocabulary.of(words.ranked(42)), "out/dict")) {
                file.writeTo(Files.newOutputStream(folder.resolve(file.name())));
              }
              return context.warnings();
            });
    assertThat(warnings).singleElement().asString().contains("max_code_length=41");
    assertThat(lines("_pcode"))
        .allMatch(line -> line.split(" ", -1).length == 41)
        .first()
        .asString()
        .doesNotContain("-1");
  }

  private Quern.Run paddle(Path data, Object... options) {
    return run(
        "paddle-dict",
        "--data_path",
        data,
        "--dict_path",
        folder.resolve("out/dict"),
        List.of(options));
  }

  private List<String> lines(String suffix) throws IOException {
    return Files.readAllLines(folder.resolve("out/dict" + suffix));
  }
}
