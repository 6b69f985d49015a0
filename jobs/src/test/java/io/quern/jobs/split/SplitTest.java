package io.quern.jobs.split;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.testing.Quern;
import io.quern.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitTest extends SplitTestBase {
  @Test
  void keepsEveryRowAndPatientAndReportsTheTrueCounts() throws IOException {
    split(PATIENTS, "--group patient_id --labels labels").succeeds();
    List<Row> rows = rows("rows");
    Map<String, String> folds = folds();
    assertThat(rows).hasSize(patientLines().size() - 1);
    Map<String, Long> counted = new HashMap<>();
    for (Row row : rows) {
      String fold = row.getAs("fold");
      assertThat(folds).containsEntry(row.getAs("patient_id"), fold);
      for (String label : row.<String>getAs("labels").split("\\|", -1)) {
        counted.merge(label + fold, 1L, Long::sum);
      }
    }
    assertThat(rows.stream().collect(groupingBy(row -> row.getAs("fold"), counting())).values())
        .hasSize(5)
        .allSatisfy(size -> assertThat(Math.abs(size - rows.size() / 5.0)).isLessThanOrEqualTo(1));
    assertThat(rows("balance"))
        .hasSize(40)
        .allSatisfy(
            cell ->
                assertThat(cell.getLong(2))
                    .isEqualTo(counted.get(cell.getString(0) + cell.getString(1))))
        .allSatisfy(
            cell -> assertThat(Math.abs(cell.getLong(2) - cell.getDouble(3))).isLessThan(1));
    assertThat(Quern.table(out, "groups").schema().toDDL())
        .isEqualTo("group_id STRING,fold STRING,rows BIGINT,group_column STRING,cluster STRING");
    assertThat(Files.readString(out.resolve("report.html")))
        .contains("long_qt")
        .doesNotContain("P001");
  }

  @ParameterizedTest
  @CsvSource({"--group patient_id", "--id record_id", "--balance age:3"})
  void theOrderAndDivisionOfRowsChangeNothing(String option) {
    String options = option + " --labels labels --effort 0.02";
    split(PATIENTS, options).succeeds();
    Map<String, String> folds = foldsBy("rows", "record_id");
    List<String> lines = patientLines();
    Collections.shuffle(lines.subList(1, lines.size()), new Random(1));
    Quern.with("taskSize", "2k", () -> split(csv(lines), options)).succeeds();
    assertThat(foldsBy("rows", "record_id")).isEqualTo(folds);
    split(PATIENTS, options, "--seed", 1).succeeds();
    assertThat(foldsBy("rows", "record_id")).isNotEqualTo(folds);
  }

  @ParameterizedTest
  @CsvSource({"--folds 10,1", "'--ratios 0.8,0.1,0.1',2"})
  void givesTheReferenceFoldsOfPtbxl(String folds, int column) {
    Map<String, String> expected = new TreeMap<>();
    Shared.lines("golden/split/ptbxl_folds.csv").stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .forEach(cells -> expected.put(cells[0], cells[column]));
    split(
            Shared.path("data/split/ptbxl.csv.gz"),
            "--method ptbxl --group patient_id --labels scp_codes --no-rows " + folds)
        .succeeds();
    assertThat(folds()).isEqualTo(expected);
    assertThat(out.resolve("rows")).doesNotExist();
  }

  @Test
  void ptbxlGoesByInputOrderAndPlacesGroupsWithNoLabel() {
    Path input = csv("p,l", "z,a", "y,a", "x,a", "small,", "big,", "big,", "big,");
    Quern.Run run =
        split(input, "--method ptbxl --group p --labels l --ratios a=0.6,b=0.4").succeeds();
    assertThat(folds()).isEqualTo(Map.of("x", "a", "y", "b", "z", "a", "big", "a", "small", "b"));
    assertThat(run.err()).contains("2 such groups");
  }

  @Test
  void balancesColumnsAndBinsWithoutLabels() {
    Path input = csv("sex,age", 100, row -> (row % 5 == 0 ? "F," : "M,") + (row < 20 ? "" : row));
    split(input, "--balance sex,age:2 --folds 4").succeeds();
    assertThat(labelTotals())
        .isEqualTo(
            Map.of("sex=F", 20L, "sex=M", 80L, "age missing", 20L, "age<=59", 40L, "age>59", 40L));
    assertThat(summary("excess")).isEqualTo("0.0");
    split(input, "--balance sex:2").fails(3, "'sex' does not hold numbers");
  }

  @Test
  void aLongTableGivesTheFoldsOfTheWideOne() {
    split(PATIENTS, BY_PATIENT).succeeds();
    Map<String, String> folds = folds();
    Map<String, Long> totals = labelTotals();
    StringBuilder rows = new StringBuilder("record_id,patient_id,labels");
    for (String line : patientLines().subList(1, patientLines().size())) {
      String[] cells = line.split(",", -1);
      for (String label : (cells[2] + "|" + cells[2]).split("\\|", -1)) {
        rows.append("\n%s,%s,%s".formatted(cells[0], cells[1], label));
      }
    }
    split(csv(rows.toString()), BY_PATIENT + " --record record_id").succeeds();
    assertThat(folds()).isEqualTo(folds);
    assertThat(labelTotals()).isEqualTo(totals);
  }

  @Test
  void aRecordWithoutAGroupStaysWhole() {
    split(
            csv("a,b,l", 24, row -> row % 2 + "," + row % 3 + ",x" + row / 12),
            "--record a,b --labels l --folds 2")
        .succeeds();
    assertThat(folds().keySet()).containsExactly("0,0", "0,1", "0,2", "1,0", "1,1", "1,2");
    assertThat(labelTotals()).isEqualTo(Map.of("x0", 6L, "x1", 6L));
  }

  @Test
  void countsAGroupThatIsTooLargeToListAndNamesItAsTheCause() {
    Path input =
        csv("p,l", 5100, row -> (row < 5000 ? "big" : "p" + row) + (row % 2 == 0 ? ",a|b" : ",b"));
    Quern.Run run = split(input, "--group p --labels l --effort 0.02 --no-rows").succeeds();
    assertThat(labelTotals()).isEqualTo(Map.of("a", 2550L, "b", 5100L));
    assertThat(run.err()).contains("one group holds 5,000 of the 5,100 examples");
  }

  @Test
  void coverPutsRareLabelsInEveryFoldAndTheRarestAreListed() {
    Path input = csv("l", 200, row -> row < 3 ? "few" : row == 3 ? "once" : "many");
    String options = "--labels l --ratios train=0.8,val=0.1,test=0.1";
    assertThat(split(input, options).succeeds().err())
        .contains("without: 'once'", "'few'. --cover");
    assertThat(split(input, options, "--cover").succeeds().err())
        .contains("without: 'once'")
        .doesNotContain("'few'");
    assertThat(rows("balance"))
        .filteredOn(row -> row.get(0).equals("few"))
        .extracting(row -> row.getLong(2))
        .containsExactly(1L, 1L, 1L);
  }

  @Test
  void reservedFoldsTakeOnlyGroupsWhoseRowsAllQualify() {
    Path input = csv("p,ok", 200, row -> row / 2 + "," + (row % 4 == 0 ? "False" : "True"));
    split(input, "--group p --only 3,4:OK=yes").succeeds();
    assertThat(folds())
        .allSatisfy(
            (id, fold) ->
                assertThat(Integer.parseInt(id) % 2 == 1 || Integer.parseInt(fold) < 3).isTrue())
        .containsValues("3", "4");
    assertThat(summary("size_error_percent")).isEqualTo("0.0");
    split(input, "--group p --only 2,3,4:ok=True")
        .fails(3, "too few groups", "100 examples", "120");
  }

  @Test
  void severalGroupColumnsTieRowsThatShareAny() {
    split(
            csv("p,family", "b,1", "a,1", "a,2", "c,2", "1,", "d,", ",3", "e,3"),
            "--group p,family --folds 2")
        .succeeds();
    assertThat(
            rows("groups").stream()
                .collect(groupingBy(row -> row.<String>getAs("cluster"), counting())))
        .isEqualTo(Map.of("p=a", 5L, "p=1", 1L, "p=d", 1L, "p=e", 2L));
    assertThat(
            rows("rows").stream()
                .collect(groupingBy(row -> row.getAs("fold"), counting()))
                .values())
        .containsExactly(4L, 4L);
    Path chain =
        csv("p,family", 40, row -> row < 30 ? row / 2 + "," + (row + 1) / 2 : row + "," + row);
    assertThat(split(chain, "--group p --group family").succeeds().err())
        .contains("one giant group, with 75.0%");
  }

  @Test
  void warnsOfIdsThatMayBeOnePatient() {
    Quern.Run run =
        split(
                csv("p,l", "7,a", "007,A", "7.0,b", "NA,b", "NA,b", "8,b"),
                "--id p --labels l --folds 2")
            .succeeds();
    assertThat(run.err())
        .contains(
            "3 ids in 'p' differ",
            "the like in 2 rows",
            "2 labels differ",
            "repeats an earlier id in 1 row");
    assertThat(foldsBy("rows", "p")).containsKeys("007", "7.0", "NA");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2|--ratios 80,10,10|add up to 1, not 100",
        "2|--ratios a=1,b=0|above 0",
        "2|--ratios a=0.5,a=0.5|twice",
        "2|--ratios a=0.5,0.5|NAME=RATIO",
        "2|--folds 1|2 to 1,000 folds",
        "2|--folds 2 --ratios 0.5,0.5|not both",
        "2|--effort -1|0 or more",
        "2|--method ptbxl --cover|--method optimize",
        "2|--only 9:sex=F|the fold '9'",
        "2|--only sex=F|FOLDS:COLUMN=VALUE",
        "2|--balance age:1|2 to 1,000 bins",
        "2|--label-min 1|need --labels",
        "2|--labels labels --label-min 1|needs dictionaries",
        "2|--labels labels --label-map x.csv|FILE:FROM:TO",
        "2|--fold-name SEX|--fold-name",
        "2|--group patient|'patient_id'",
        "3|--group sex|5 folds need as many groups, and the input has 2",
        "3|--group age|no value in 'age'"
      })
  void refusesWithTheWayOut(int status, String options, String message) {
    split(PATIENTS, options).fails(status, message);
  }

  @Test
  void refusesATableWithNoRows() {
    split(csv("p,l"), "--group p --balance l:2").fails(3, "no rows");
  }

  @Test
  void aSparkProgramGetsTheCommandsFolds() {
    split(PATIENTS, BY_PATIENT).succeeds();
    Dataset<Row> patients = Quern.table(out, "rows").drop("fold").repartition(3);
    ExampleOptions examples = ExampleOptions.builder().group("patient_id").labels("labels").build();
    SplitResult result = Split.run(patients, SplitOptions.builder(examples).effort(0.02).build());
    assertThat(result.rows().collectAsList()).containsExactlyInAnyOrderElementsOf(rows("rows"));
    assertThat(result.groups().collectAsList()).containsExactlyInAnyOrderElementsOf(rows("groups"));
    assertThat(result.balance().collectAsList())
        .containsExactlyInAnyOrderElementsOf(rows("balance"));
    assertThat(Audit.run(result.rows(), AuditOptions.builder(examples).build()).leakedGroups())
        .isZero();
    assertThatExceptionOfType(JobFailure.class)
        .isThrownBy(() -> Split.run(patients, SplitOptions.builder(examples).folds(400).build()))
        .withMessageContaining("400 folds");
  }
}
