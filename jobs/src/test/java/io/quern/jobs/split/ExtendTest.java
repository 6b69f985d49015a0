package io.quern.jobs.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.quern.jobs.testing.Quern;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExtendTest extends SplitTestBase {
  private Path patients(int from, int to) {
    return csv("p,l", to - from, row -> from + row + "," + (from + row) % 3);
  }

  private Quern.Run extendInPlace(Path input, String options) {
    return Quern.run(
        "split", "--input", input, "--output", out, "--extend", out, List.of(options.split(" ")));
  }

  @Test
  void everyGroupKeepsItsFoldEvenAfterAnAbsence() {
    split(patients(0, 50), "--group p --labels l --ratios train=0.8,test=0.2").succeeds();
    Map<String, String> first = folds();

    extendInPlace(patients(20, 80), "--group p --labels l --seed 1").succeeds();
    Map<String, String> second = folds();
    assertThat(second).hasSize(80).containsAllEntriesOf(first);
    assertThat(rows("groups")).filteredOn(row -> row.<Long>getAs("rows") == 0).hasSize(20);
    assertThat(List.of(summary("kept_groups"), summary("new_groups"), summary("absent_ids")))
        .containsExactly("30", "30", "20");

    Path all = patients(0, 150);
    String options = "--group P --labels l --ratios test=0.2,train=0.8";
    extendInPlace(all, options).succeeds();
    assertThat(folds()).hasSize(150).containsAllEntriesOf(second);
    assertThat(summary("excess")).isEqualTo("0.0");
    Quern.Run again = extendInPlace(all, options).succeeds();
    assertThat(again.out() + again.err()).contains("up to date");
  }

  @Test
  void neverFallsBackToAFreshSplit() {
    Path input = patients(0, 20);
    split(input, "--group p --labels l", "--extend", folder.resolve("lost"))
        .fails(2, "no Quern run");
    split(input, "--labels l").succeeds();
    split(input, "--id p", "--extend", out).fails(2, "earlier run had no --group or --id");
    split(input, "--group p").succeeds();
    Map<String, String> folds = folds();
    extendInPlace(input, "--group p --folds 4").fails(2, "has --folds 5", "asks for --folds 4");
    extendInPlace(input, "--group p --ratios 0.6,0.1,0.1,0.1,0.1").fails(2, "cannot change");
    extendInPlace(input, "--group p,l").fails(2, "grouped by 'p'");
    extendInPlace(input, "--labels l").fails(2, "needs --group or --id");
    assertThat(folds()).isEqualTo(folds);
  }

  @Test
  void anEarlierFoldWinsOverAReservation() {
    split(csv("p,ok", 10, row -> row + ",no"), "--group p --folds 2").succeeds();
    Map<String, String> folds = folds();
    Quern.Run run =
        extendInPlace(
                csv("p,ok", 30, row -> row + (row < 20 ? ",no" : ",yes")),
                "--group p --only 1:ok=yes")
            .succeeds();
    assertThat(run.err()).contains("kept for 5 groups");
    assertThat(folds()).containsAllEntriesOf(folds).containsEntry("15", "0");
  }

  @Test
  void aNewIdJoinsItsFamilyButTwoFoldsCannotBeTied() {
    split(csv("p,family", "a,1", "b,2"), "--group p,family --folds 2").succeeds();
    Map<String, String> folds = folds();
    extendInPlace(csv("p,family", "c,1", "d,1"), "--group family,p").succeeds();
    assertThat(folds())
        .containsAllEntriesOf(folds)
        .containsEntry("c", folds.get("a"))
        .containsEntry("d", folds.get("a"));
    extendInPlace(csv("p,family", "c,2"), "--group p,family")
        .fails(3, "New rows tie", "neither may move");
  }

  @Test
  void warnsWhenOldIdsComeBackInAnotherSpelling() {
    split(patients(0, 10), "--group p").succeeds();
    assertThat(extendInPlace(csv("p", 10, row -> row + ".0"), "--group p").succeeds().err())
        .contains("20 ids in 'p' differ");
  }
}
