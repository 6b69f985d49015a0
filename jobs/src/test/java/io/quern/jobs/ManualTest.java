package io.quern.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quern.jobs.entry.JobDescription;
import io.quern.testing.Shared;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's Java compiles, its pages name every option, and the README quotes them truly. */
class ManualTest {
  private static final Pattern SNIPPET =
      Pattern.compile("(?ms)^```java\n((?:import [^\n]*\n)*)(.*?)^```");

  private static final Pattern LINKED_ROW =
      Pattern.compile("[^(]*\\((docs/\\w+\\.md)#([\\w-]+)\\)[^|]*(.*)");
  private static final Pattern NUMBER = Pattern.compile("\\d+([.,]\\d+)*");

  @TempDir Path folder;

  /** A snippet is imports and then statements, which may use a session and a table. */
  @Test
  void everyJavaSnippetCompiles() throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-d",
                folder.toString(),
                "-cp",
                System.getProperty("java.class.path")));
    for (Path page : pages()) {
      for (Matcher snippet = SNIPPET.matcher(Files.readString(page)); snippet.find(); ) {
        String name = page.getFileName().toString().replaceAll("\\W", "_") + snippet.start();
        String source =
            "%s class %s { void run(org.apache.spark.sql.SparkSession spark, org.apache.spark.sql.Dataset<org.apache.spark.sql.Row> table) throws Exception {\n%s}}"
                .formatted(snippet.group(1), name, snippet.group(2));
        arguments.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
      }
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  @Test
  void everyOptionIsInTheManual() throws IOException {
    StringBuilder manual = new StringBuilder();
    for (Path page : pages()) {
      manual.append(Files.readString(page));
    }
    Set<String> named =
        Pattern.compile("--([\\w-]+)")
            .matcher(manual)
            .results()
            .map(flag -> flag.group(1))
            .collect(Collectors.toSet());
    for (JobDescription job : Quern.jobs()) {
      assertThat(
              job.options().stream()
                  .map(JobDescription.OptionDescription::name)
                  .filter(name -> !named.contains(name)))
          .as(job.name())
          .isEmpty();
    }
  }

  /** Each row of the README's figures links to the section that holds its numbers. */
  @Test
  void theReadmesFiguresAreTheManuals() throws IOException {
    List<String> rows =
        section(Shared.CHECKOUT.resolve("README.md"), "figures")
            .lines()
            .filter(line -> line.startsWith("|"))
            .skip(2)
            .toList();
    assertThat(rows).isNotEmpty();
    for (String row : rows) {
      Matcher link = LINKED_ROW.matcher(row);
      assertThat(link.matches()).as(row).isTrue();
      assertThat(numbers(section(Shared.CHECKOUT.resolve(link.group(1)), link.group(2))))
          .as(row)
          .containsAll(numbers(link.group(3)));
    }
  }

  private static String section(Path page, String anchor) throws IOException {
    return Arrays.stream(Files.readString(page).split("(?m)^## "))
        .filter(section -> anchor(section.lines().findFirst().orElseThrow()).equals(anchor))
        .findFirst()
        .orElseThrow(() -> new AssertionError(page + " has no section " + anchor));
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private static List<String> numbers(String text) {
    return NUMBER.matcher(text).results().map(MatchResult::group).toList();
  }

  /** The page on the architecture quotes internal code. */
  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.list(Shared.CHECKOUT.resolve("docs"))) {
      return files
          .filter(file -> file.toString().endsWith(".md") && !file.endsWith("architecture.md"))
          .toList();
    }
  }
}
