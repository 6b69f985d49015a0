package io.quern.jobs.split;

import io.quern.jobs.testing.Quern;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the two jobs on small files. Options are written as one string, with no spaces in a value.
 */
abstract class SplitTestBase {
  static final Path PATIENTS = Quern.example("patients.csv");

  /** Little effort, since these tests are about the job and not the search. */
  static final String BY_PATIENT = "--group patient_id --labels labels --effort 0.02";

  @TempDir Path folder;

  /** The output of the latest run. */
  Path out;

  private int files;

  Quern.Run run(String job, Path input, String options, Object... more) {
    out = folder.resolve("out" + files++);
    return Quern.run(
        job, "--input", input, "--output", out, List.of(options.split(" ")), List.of(more));
  }

  Quern.Run split(Path input, String options, Object... more) {
    return run("split", input, options, more);
  }

  Path csv(List<String> lines) {
    return Quern.write(folder.resolve("in" + files++ + ".csv"), String.join("\n", lines) + "\n");
  }

  Path csv(String... lines) {
    return csv(List.of(lines));
  }

  Path csv(String header, int rows, IntFunction<String> row) {
    List<String> lines = new ArrayList<>(List.of(header));
    IntStream.range(0, rows).mapToObj(row).forEach(lines::add);
    return csv(lines);
  }

  static List<String> patientLines() {
    try {
      return new ArrayList<>(Files.readAllLines(PATIENTS));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Row> rows(String table) {
    return Quern.table(out, table).collectAsList();
  }

  Map<String, String> foldsBy(String table, String key) {
    Map<String, String> folds = new TreeMap<>();
    rows(table)
        .forEach(row -> folds.put(String.valueOf(row.<Object>getAs(key)), row.getAs("fold")));
    return folds;
  }

  Map<String, String> folds() {
    return foldsBy("groups", "group_id");
  }

  Map<String, Long> labelTotals() {
    Map<String, Long> totals = new TreeMap<>();
    rows("balance").forEach(row -> totals.merge(row.getAs("label"), row.getAs("count"), Long::sum));
    return totals;
  }

  String summary(String key) {
    return Quern.summary(out).path(key).asText();
  }
}
