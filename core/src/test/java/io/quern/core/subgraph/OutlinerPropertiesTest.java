package io.quern.core.subgraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class OutlinerPropertiesTest {
  @Property(tries = 150, seed = "1")
  void popartEqualsThePlainSearch(@ForAll long seed) {
    Random random = new Random(seed);
    List<Op> ops = RandomGraphs.ops(random, 2 + random.nextInt(45), false);
    Outliner keepingAll = Outliner.popart().withThreshold(-1);
    assertThat(keepingAll.search(Op.schedule(ops)).matches()).isEqualTo(PlainPopart.accepted(ops));
  }

  @Property(tries = 120, seed = "2")
  void bothMethodsAreValidAndBestIsNoWorse(@ForAll long seed) {
    Random random = new Random(seed);
    List<Op> ops = RandomGraphs.ops(random, random.nextInt(90), random.nextBoolean());
    double callCost = random.nextInt(7) / 2.0;
    float threshold = random.nextInt(12) - 1;
    List<Double> left = new ArrayList<>();
    for (Outliner method : List.of(Outliner.best(), Outliner.popart())) {
      Outline outline =
          method.withCallCost(callCost).withThreshold(threshold).search(Op.schedule(ops));
      List<Match> matches = outline.matches();
      assertThat(PlainRules.valid(ops, matches)).isTrue();
      assertThat(outline.left()).isCloseTo(PlainRules.left(ops, matches, callCost), within(1e-9));
      assertThat(IntStream.range(0, matches.size()).mapToDouble(outline::saving).sum())
          .isCloseTo(outline.total() - outline.left(), within(1e-9));
      left.add(outline.left());
    }
    assertThat(left).isSorted();
  }

  @Property(tries = 300, seed = "3")
  void theValidatorAgreesWithThePlainRulesOnDamagedResults(@ForAll long seed) {
    Random random = new Random(seed);
    List<Op> ops = RandomGraphs.ops(random, 10 + random.nextInt(30), false);
    Schedule schedule = Op.schedule(ops);
    List<Match> matches = new ArrayList<>(Outliner.popart().search(schedule).matches());
    int from = random.nextInt(ops.size());
    int length = 1 + random.nextInt(3);
    matches.add(Match.of(length, from, from + length + random.nextInt(4) - 1));
    int damaged = random.nextInt(matches.size());
    Match old = matches.get(damaged);
    int[] fewer = IntStream.of(old.starts).filter(start -> random.nextInt(8) > 0).toArray();
    matches.set(damaged, Match.of(old.length, fewer));
    matches.removeIf(match -> random.nextInt(3) == 0);
    Throwable refusal = catchThrowable(() -> Outliner.best().evaluate(schedule, matches));
    if (PlainRules.valid(ops, matches)) {
      assertThat(refusal).isNull();
    } else {
      assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
    }
  }

  @Property(tries = 60, seed = "4")
  void fingerprintsAreEqualJustForIsomorphicWindows(@ForAll long seed) {
    Random random = new Random(seed);
    List<Op> ops = RandomGraphs.ops(random, 60, false);
    Fingerprints fingerprints = new Fingerprints(Op.schedule(ops));
    int length = 2 + random.nextInt(8);
    long[] slid = fingerprints.ofAll(length);
    Map<List<String>, Long> byForm = new HashMap<>();
    for (int start = 0; start < slid.length; start++) {
      int cut = 1 + random.nextInt(length - 1);
      long left = fingerprints.of(start, cut);
      long right = fingerprints.of(start + cut, length - cut);
      byForm.putIfAbsent(PlainRules.form(ops, start, length), slid[start]);
      assertThat(slid[start])
          .isEqualTo(fingerprints.of(start, length))
          .isEqualTo(fingerprints.join(start, start + cut, start + length, left, right))
          .isEqualTo(byForm.get(PlainRules.form(ops, start, length)));
    }
    assertThat(byForm.values()).doesNotHaveDuplicates();
  }

  @Property(tries = 25, seed = "5")
  void reschedulingKeepsTheGraphAndNeverLoses(@ForAll long seed) {
    Random random = new Random(seed);
    List<Op> ops = Op.shuffled(RandomGraphs.ops(random, 40, false), random);
    Outliner method = random.nextBoolean() ? Outliner.best() : Outliner.popart();
    Outline outline = method.withRescheduling().search(Op.schedule(ops));
    List<Op> reordered =
        IntStream.range(0, ops.size())
            .mapToObj(at -> ops.get(outline.originalPosition(at)))
            .toList();

    assertThat(reordered).containsExactlyInAnyOrderElementsOf(ops);
    Schedule rebuilt = Op.schedule(reordered);
    for (int at = 0; at < ops.size(); at++) {
      assertThat(outline.schedule().inputs(at)).isEqualTo(rebuilt.inputs(at));
      assertThat(outline.schedule().exported(at)).isEqualTo(reordered.get(at).exported());
    }
    assertThat(PlainRules.valid(reordered, outline.matches())).isTrue();
    assertThat(outline.left()).isLessThanOrEqualTo(method.search(Op.schedule(ops)).left());
  }
}
