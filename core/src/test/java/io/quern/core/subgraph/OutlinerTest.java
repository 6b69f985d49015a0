package io.quern.core.subgraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class OutlinerTest {
  @Test
  void storesARepeatOnce() {
    Schedule schedule = Op.schedule(Op.chain("ABCABC"));
    for (Outliner outliner : List.of(Outliner.best(), Outliner.popart())) {
      Outline outline = outliner.search(schedule);
      assertThat(outline.matches()).containsExactly(Match.of(3, 0, 3));
      assertThat(outline.total()).isEqualTo(60);
      assertThat(outline.left()).isEqualTo(32);
      assertThat(outline.saving(0)).isEqualTo(28);
      assertThat(outline.topLevel()).extracting(Outline.Step::position).containsExactly(0, 3);
      assertThat(outline.body(0)).hasSize(3).noneMatch(Outline.Step::isCall);
    }
  }

  @Test
  void findsNothingInTinySchedules() {
    for (String kinds : List.of("", "A", "AB")) {
      for (Outliner outliner : List.of(Outliner.best(), Outliner.popart())) {
        Outline outline = outliner.withRescheduling().search(Op.schedule(Op.chain(kinds)));
        assertThat(outline.matches()).isEmpty();
        assertThat(outline.left()).isEqualTo(10.0 * kinds.length());
      }
    }
  }

  @Test
  void dearCallsAreNotMade() {
    Schedule schedule = Op.schedule(Op.chain("ABCABC"));
    assertThat(Outliner.best().withCallCost(14).search(schedule).left()).isEqualTo(58);
    assertThat(Outliner.best().withCallCost(16).search(schedule).matches()).isEmpty();
  }

  @Test
  void bestSplitsARunInThreesWherePairsCostMore() {
    // 243 is 3^5: five bodies of three calls, and the op itself.
    assertThat(Outliner.best().search(Op.schedule(Op.chain("A".repeat(243)))).left()).isEqualTo(25);
  }

  @Test
  void bestEndsOnALongRunThatPopartRefuses() {
    Schedule schedule = Op.schedule(Op.chain("A".repeat(20_000)));
    assertThat(Outliner.best().search(schedule).left()).isLessThan(45);
    assertThatThrownBy(
            () -> PopartSearch.run(schedule, new NetValues(schedule, 0), new Budget(9_999_999)))
        .isInstanceOf(SearchLimitException.class);
  }

  @Test
  void popartKeepsOnlyMatchesAboveTheThreshold() {
    Schedule schedule = Op.schedule(Op.chain("ABCABC"));
    assertThat(Outliner.popart().withThreshold(29).search(schedule).matches()).hasSize(1);
    assertThat(Outliner.popart().withThreshold(30).search(schedule).matches()).isEmpty();
  }

  @Test
  void popartDoesNotBreakASequenceUnlessThatIsCheap() {
    List<Op> ops = Op.chain("ABCXABCY");
    ops.set(2, new Op("C", 10, List.of("t2"), List.of("t3"), List.of(), List.of(2, 4)));
    Schedule schedule = Op.schedule(ops);
    assertThat(Outliner.popart().search(schedule).matches()).containsExactly(Match.of(2, 0, 4));
    assertThat(Outliner.popart().withBreakCost(1).search(schedule).matches())
        .containsExactly(Match.of(3, 0, 4));
  }

  @Test
  void refusesSettingsThatMeanNothing() {
    assertThatThrownBy(() -> Outliner.best().withCallCost(-1)).hasMessageContaining("call cost");
    assertThatThrownBy(() -> Outliner.best().withBreakCost(Float.NaN))
        .hasMessageContaining("break cost");
    assertThatThrownBy(() -> Outliner.best().withThreshold(Float.NaN))
        .hasMessageContaining("threshold");
  }

  @Test
  void reschedulingUntanglesInterleavedBranchesUnlessThereAreSequences() {
    Schedule.Builder builder = Schedule.builder();
    for (String kind : List.of("A", "B", "C")) {
      for (String branch : List.of("x", "y")) {
        builder.add(kind, 1, List.of(branch + (char) (kind.charAt(0) - 1)), List.of(branch + kind));
      }
    }
    Outliner outliner = Outliner.best().withRescheduling();
    assertThat(outliner.search(builder.build()).matches()).containsExactly(Match.of(3, 0, 3));
    assertThat(outliner.search(builder.sequence(4, 6).build()).matches()).isEmpty();
  }
}
