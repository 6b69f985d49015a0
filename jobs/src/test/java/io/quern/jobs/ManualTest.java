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
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's Java compiles, and its pages name every option. */
class ManualTest {
  private static final Pattern SNIPPET =
      Pattern.compile("(?ms)^```java\n((?:import [^\n]*\n)*)(.*?)^```");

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

  /** The page on the architecture quotes internal code. */
  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.list(Shared.CHECKOUT.resolve("docs"))) {
      return files
          .filter(file -> file.toString().endsWith(".md") && !file.endsWith("architecture.md"))
          .toList();
    }
  }
}
