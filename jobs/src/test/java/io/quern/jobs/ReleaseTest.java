package io.quern.jobs;

import static io.quern.jobs.testing.Quern.example;
import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.sorted;
import static io.quern.jobs.testing.Quern.spark;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quern.jobs.entry.JobResult;
import io.quern.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What earlier releases offered and stored still holds. */
class ReleaseTest {
  static final Path RUNS = Shared.CHECKOUT.resolve("jobs/src/test/resources/released/format-1");

  @TempDir Path folder;

  static Stream<Arguments> commands() throws IOException {
    return lines("commands.txt");
  }

  static Stream<Arguments> flags() throws IOException {
    return lines("flags.txt");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("flags")
  void everyFlagIsStillThere(String job, List<String> flags) {
    assertThat(run(job, "--help").succeeds().out().split("[\\s=,]+", -1)).containsAll(flags);
  }

  /** Where a command builds on an earlier run, that is the stored one. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("commands")
  void aCommandGivesTheTablesSummaryAndFilesThatItGave(String name, List<String> command)
      throws IOException {
    Path then = RUNS.resolve(name);
    run(command.stream().map(ReleaseTest::placed).toList(), "--output", folder).succeeds();

    JobResult stored = Quern.load(spark(), then.toString());
    JobResult fresh = Quern.load(spark(), folder.toString());
    assertThat(fresh.summary()).containsAllEntriesOf(stored.summary());
    assertThat(stored.report()).contains("<html");
    for (String table : stored.tables()) {
      Dataset<Row> old = stored.table(table);
      Dataset<Row> now =
          fresh
              .table(table)
              .select(
                  Arrays.stream(old.columns())
                      .map(column -> new Column("`" + column + "`"))
                      .toArray(Column[]::new));
      if (table.equals("scores")) {
        // It has a row for each metric, and may gain metrics.
        now = now.join(old.select("metric").distinct(), "metric").selectExpr(old.columns());
      }
      assertThat(now.schema().catalogString()).isEqualTo(old.schema().catalogString());
      assertThat(sorted(now)).as(table).isEqualTo(sorted(old));
    }
    for (String file : stored.files()) {
      assertThat(new String(fresh.file(file), UTF_8))
          .as(file)
          .isEqualTo(new String(stored.file(file), UTF_8));
    }
  }

  private static String placed(String word) {
    return word.replace("EXAMPLES", example("").toString()).replace("RUNS", RUNS.toString());
  }

  private static Stream<Arguments> lines(String file) throws IOException {
    return Files.readAllLines(RUNS.resolve(file)).stream()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split(": ", 2))
        .map(parts -> Arguments.of(parts[0], List.of(parts[1].split(" ", -1))));
  }
}
