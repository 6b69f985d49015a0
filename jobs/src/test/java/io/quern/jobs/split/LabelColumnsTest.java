package io.quern.jobs.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quern.jobs.split.spec.Limits;
import io.quern.jobs.testing.Quern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelColumnsTest extends SplitTestBase {
  private static final Map<String, Long> TOTALS = Map.of("a", 2L, "b", 1L);

  @ParameterizedTest
  @CsvSource(
      delimiterString = "/",
      quoteCharacter = '`',
      value = {
        "l/\"{'a': 0.0, 'b': 1}\"/{'a': 1}/{}/dictionary keys",
        "l/\"['a', 'b', 'a']\"/['a']/NA/lists",
        "l/a;b/a/ /labels joined by semicolons",
        "l/\"a,b\"/a/ /labels joined by commas",
        "a,b/TRUE,yes/1.0,0/no,/indicator columns",
        "dx1,dx2/a,b/,a/,/one label a cell"
      })
  void readsEachFormAndSaysHow(String header, String both, String one, String none, String form) {
    split(
            csv("p," + header, "1," + both, "2," + one, "3," + (none == null ? "" : none)),
            "--id p --folds 2 --labels " + header)
        .succeeds();
    assertThat(labelTotals()).isEqualTo(TOTALS);
    assertThat(summary("labels_read_as")).isEqualTo(form);
  }

  @Test
  void readsArraysMapsAndStructsOfParquetAndJson() {
    Path parquet = folder.resolve("table");
    Quern.spark()
        .sql(
            """
            SELECT * FROM VALUES
              (1, array('a', 'b'), map('a', 1, 'b', 2), named_struct('a', 1, 'b', 2)),
              (2, array('a', NULL), map('a', 1), named_struct('a', 1, 'b', NULL)),
              (3, NULL, NULL, NULL) AS t(p, items, entries, fields)""")
        .write()
        .parquet(parquet.toString());
    Path json = folder.resolve("json");
    Quern.spark().read().parquet(parquet.toString()).write().json(json.toString());
    for (Path input : new Path[] {parquet, json}) {
      for (String column : new String[] {"items", "entries", "fields"}) {
        split(input, "--id p --folds 2 --no-rows --labels " + column).succeeds();
        assertThat(labelTotals()).as("%s of %s", column, input).isEqualTo(TOTALS);
      }
    }
    split(parquet, "--group items").fails(2, "needs single values");
  }

  @Test
  void refusesCellsThatDisagreeEvenInDifferentTasks() {
    Path input = csv("l", 900, row -> row == 800 ? "\"flu, severe\"" : "cold|cough");
    Quern.with("taskSize", "2k", () -> split(input, "--labels l"))
        .fails(3, "line 802", "'flu, severe'", "899 cells", "--label-separator");
    split(input, "--labels l --label-separator | --effort 0").succeeds();
    assertThat(labelTotals()).containsOnlyKeys("cold", "cough", "flu, severe");
  }

  @Test
  void refusesWhatIsNotLabels() {
    split(csv("l", "['a']", "['a"), "--labels l").fails(3, "line 3", "quote is not closed");
    split(csv("l", "['a']", "['b']", "a"), "--labels l").fails(3, "line 4", "read as lists");
    split(csv("l", "[0 1 0]", "[1 1 0]"), "--labels l").fails(3, "zeros and ones");
    split(csv("l", "x".repeat(1001)), "--labels l").fails(3, "longer than 1,000 characters");
  }

  @Test
  void anIndicatorThatIsNeitherOnNorOffNeedsALeastValue() {
    Path input = csv("a,b", "1,1", "1,-1", "0,0");
    split(input, "--labels a,b --folds 2")
        .fails(3, "line 3", "'-1' in the column 'b'", "--label-min");
    split(input, "--labels a,b --folds 2 --label-min 1").succeeds();
    assertThat(labelTotals()).isEqualTo(TOTALS);
  }

  @Test
  void refusesMoreLabelsThanTheLimits() {
    split(csv("l", Limits.LABELS + 1, Integer::toString), "--labels l")
        .fails(3, "more than 200,000 distinct labels");
    split(csv("l", 10_001, Integer::toString), "--labels l --folds 1000")
        .fails(3, "10,001 labels in 1,000 folds");
  }

  @Test
  void rollsCodesUpAndCountsThoseItDrops() {
    Path map = csv(",chapter", "a1,a", "a2,a", "ab,a", "ab,b", "blank,");
    Path input = csv("l", "a1|a2|blank", "ab|other", "other");
    Quern.Run run =
        split(input, "--labels l --folds 2", "--label-map", map + ":column_1:chapter").succeeds();
    assertThat(labelTotals()).isEqualTo(TOTALS);
    assertThat(run.err()).contains("2 codes", "3 occurrences", "'other', 'blank'");
    split(input, "--labels l --folds 2", "--label-map", map + ":chapter:column_1")
        .fails(3, "none of the codes");
    split(input, "--labels l --folds 2", "--label-map", map + ":code:chapter")
        .fails(2, "no column 'code'");
  }

  @Test
  void labelsAndFoldNamesStayText() throws IOException {
    split(csv("l", "</script><b>", "x"), "--labels l --ratios ../x=0.5,<i>=0.5").succeeds();
    assertThat(folds().values()).containsExactlyInAnyOrder("../x", "<i>");
    assertThat(Files.readString(out.resolve("report.html")))
        .doesNotContain("</script><b>", "<td><i>")
        .contains("&lt;i&gt;");
  }

  @Test
  void warnsOfLabelsJoinedBySpacesAndOfAFullStop() {
    Path input = csv("l", 12, row -> List.of("0 1", "1", "2 0").get(row % 3));
    assertThat(split(input, "--labels l --folds 2").succeeds().err())
        .contains("--label-separator space");
    split(input, "--labels l --folds 2 --strict --label-separator none").succeeds();
    assertThat(
            split(csv("l", "high", "high.", "C", "C++"), "--labels l --folds 2").succeeds().err())
        .contains("counted apart: 'high', 'high.'.");
  }

  /** Each value is SQL for a cell whose labels are "it's" and "b". */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "to_json(array(named_struct('id', 1, 'name', 'it\\'s'), named_struct('id', 2, 'name', 'b')))",
        "'[{\\'id\\': None, \\'tag\\': \"it\\'s\", \\'ok\\': True}, {\\'id\\': 2, \\'tag\\': \\'b\\'}]'",
        "to_json(array(array('it\\'s'), array('b')))",
        "to_json(map('it\\'s', array(1), 'b', array(2)))",
        "array(named_struct('id', 1, 'label', 'it\\'s'), named_struct('id', 2, 'label', 'b'))",
        "array(array('it\\'s'), array('b'))",
        "array(map('it\\'s', 1), map('b', 2))"
      })
  void theAdviceForNestedCellsGivesTheirLabels(String cell) {
    Dataset<Row> table = Quern.spark().range(0, 2, 1, 1).selectExpr("id", cell + " AS `my tags`");
    SplitOptions options =
        SplitOptions.builder(ExampleOptions.builder().id("id").labels("my tags").build())
            .folds(2)
            .build();
    String message = catchThrowable(() -> Split.run(table, options)).getMessage();
    assertThat(message).endsWith("\" --labels my_tags_labels");
    String expression =
        StringUtils.substringBetween(message, "--column \"my_tags_labels=", "\" --labels")
            .replace("\\`", "`");
    assertThat(table.selectExpr(expression).first().getList(0)).containsExactly("it's", "b");
  }
}
