package io.quern.jobs.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.quern.jobs.testing.Quern;
import io.quern.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditTest extends SplitTestBase {
  @Test
  void agreesWithTheSplitThatItChecks() {
    split(PATIENTS, BY_PATIENT + " --balance age:3").succeeds();
    List<String> balance = Quern.rows(out, "balance");
    String excess = summary("excess");
    run("audit", out.resolve("rows"), "--group patient_id --labels labels --balance age:3")
        .succeeds();
    assertThat(Quern.rows(out, "balance")).isEqualTo(balance);
    assertThat(summary("excess")).isEqualTo(excess);
    assertThat(rows("leaks")).isEmpty();
  }

  @Test
  void aLeakIsPublishedAndFailsEveryTime() throws IOException {
    Path input =
        csv(
            "p,family,fold",
            "secret,1,10",
            "secret,1,9",
            "secret,1,9",
            "b,2,9",
            "c,2,test",
            "d,3,test");
    run("audit", input, "--group p,family").fails(4, "3 groups", "5 rows");
    assertThat(Quern.rows(out, "leaks"))
        .containsExactly(
            "{\"group_id\":\"1\",\"folds\":[\"9\",\"10\"],\"group_column\":\"family\"}",
            "{\"group_id\":\"2\",\"folds\":[\"9\",\"test\"],\"group_column\":\"family\"}",
            "{\"group_id\":\"secret\",\"folds\":[\"9\",\"10\"],\"group_column\":\"p\"}");
    assertThat(Files.readString(out.resolve("report.html")))
        .contains("Groups in both")
        .doesNotContain("secret");
    Quern.run("audit", "--input", input, "--output", out, "--group", "p,family")
        .fails(4, "3 groups");
  }

  @Test
  void unequalFoldsAreHeldToTheirOwnSizesUnlessRatiosAreGiven() {
    Path input = csv("p,l,part", 10, row -> row + ",a," + (row < 8 ? "train" : "test"));
    String options = "--group p --labels l --fold-column part";
    run("audit", input, options).succeeds();
    assertThat(rows("balance")).extracting(row -> row.getDouble(3)).containsExactly(2.0, 8.0);
    run("audit", input, options + " --ratios train=0.5,test=0.5").succeeds();
    assertThat(rows("balance")).extracting(row -> row.getDouble(3)).containsExactly(5.0, 5.0);
    run("audit", input, options + " --ratios train=0.5,val=0.5").fails(2, "lacks folds", "'test'");
  }

  @Test
  void refusesAColumnThatIsNotFolds() {
    run("audit", csv("p,fold", "a,0", "b,"), "--group p").fails(3, "line 3", "no fold");
    run("audit", csv("p,fold", "a,0", "b,0"), "--group p").fails(3, "two or more");
    run("audit", csv("p,fold", 1001, row -> row + "," + row), "--group p")
        .fails(3, "more than 1,000 distinct values");
  }

  @Test
  void scoresThePublishedFoldsOfPtbxl() {
    run(
            "audit",
            Shared.path("data/split/ptbxl.csv.gz"),
            "--group patient_id --labels scp_codes --fold-column strat_fold")
        .succeeds();
    assertThat(Double.parseDouble(summary("excess"))).isCloseTo(1.27, within(0.005));
  }
}
