package io.quern.jobs.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.jobs.Main;
import io.quern.testing.Shared;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs command lines in this JVM, on one Spark that all tests share. It uses Kryo, the stricter
 * serializer.
 */
public final class Quern {
  private static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2,2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .config("spark.sql.shuffle.partitions", 2)
          .config(
              "spark.sql.warehouse.dir",
              Path.of("target/warehouse", "" + System.nanoTime()).toUri().toString())
          .getOrCreate();

  /** How a command ended. */
  public record Run(int status, String out, String err) {
    public Run succeeds() {
      assertThat(status).as(err).isZero();
      return this;
    }

    /** Asserts the status, a message with these parts, and no stack trace. */
    public Run fails(int expected, String... parts) {
      assertThat(status).as(err).isEqualTo(expected);
      assertThat(err).contains("Error: ").doesNotContain("\tat ");
      Arrays.stream(parts).forEach(part -> assertThat(err).contains(part));
      return this;
    }
  }

  private Quern() {}

  public static SparkSession spark() {
    return SPARK;
  }

  /** Each argument is given as its text; a collection as its elements. */
  public static Run run(Object... arguments) {
    List<String> words = new ArrayList<>();
    for (Object argument : arguments) {
      (argument instanceof Collection<?> many ? many : List.of(argument))
          .forEach(word -> words.add(word.toString()));
    }
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(words, new PrintWriter(out), new PrintWriter(err));
    return new Run(status, out.toString(), err.toString());
  }

  /**
   * Acts under the setting {@code spark.quern.NAME}. A small {@code taskSize} makes many
   * partitions.
   */
  public static <T> T with(String name, Object value, Supplier<T> action) {
    SparkConf conf = SPARK.sparkContext().conf();
    conf.set("spark.quern." + name, value.toString());
    try {
      return action.get();
    } finally {
      conf.remove("spark.quern." + name);
    }
  }

  public static Dataset<Row> table(Path output, String name) {
    return SPARK.read().parquet(output.resolve(name).toString());
  }

  /** A table's rows as sorted JSON, to compare runs. */
  public static List<String> rows(Path output, String name) {
    return sorted(table(output, name));
  }

  public static List<String> sorted(Dataset<Row> rows) {
    return rows.toJSON().collectAsList().stream().sorted().toList();
  }

  public static JsonNode manifest(Path output) {
    return json(output.resolve("_manifest.json"));
  }

  public static JsonNode summary(Path output) {
    return manifest(output).get("summary");
  }

  public static JsonNode json(Path file) {
    try {
      return new ObjectMapper().readTree(file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path example(String name) {
    return Shared.CHECKOUT.resolve("examples").resolve(name);
  }

  /** Writes a UTF-8 file and the folders above it. */
  public static Path write(Path file, String text) {
    return write(file, text.getBytes(UTF_8));
  }

  public static Path write(Path file, byte[] bytes) {
    try {
      Files.createDirectories(file.getParent());
      return Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
