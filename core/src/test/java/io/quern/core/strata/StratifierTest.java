package io.quern.core.strata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StratifierTest {
  private static final double[] FIFTHS = {0.2, 0.2, 0.2, 0.2, 0.2};
  private static final double[] UNEQUAL = {0.8, 0.1, 0.1};

  private static Stratifier quick(double... shares) {
    return Stratifier.withShares(shares).effort(0.05);
  }

  private static boolean sizesFit(Sample sample, int[] folds, double[] shares) {
    long[] sizes = sample.sizes(folds, shares.length);
    long total = Arrays.stream(sizes).sum();
    return IntStream.range(0, shares.length)
        .allMatch(
            fold ->
                Math.abs(sizes[fold] - shares[fold] * total)
                    <= Math.max(1, shares[fold] * total / 1000) + 1e-9);
  }

  private static double bound(Sample sample, int[] folds, double[] shares) {
    Balance balance = Balance.ofLabels(sample.groups(), folds, shares);
    return IntStream.range(0, sample.labelCount).mapToDouble(balance::bound).sum();
  }

  @Test
  void findsTheOptimumOfProblemsSmallEnoughToEnumerate() {
    double[] shares = {0.5, 0.5};
    for (int seed = 0; seed < 12; seed++) {
      Sample sample = Sample.random(seed, 11, 2, 3);
      double least = Double.MAX_VALUE;
      for (int bits = 0; bits < 1 << 11; bits++) {
        int mask = bits;
        int[] folds = IntStream.range(0, 11).map(group -> mask >> group & 1).toArray();
        if (sizesFit(sample, folds, shares)) {
          least = Math.min(least, sample.deviation(folds, shares, 1));
        }
      }
      int[] found = Stratifier.equalFolds(2).assign(sample.groups());
      assertThat(sizesFit(sample, found, shares)).as("seed %d", seed).isTrue();
      assertThat(sample.deviation(found, shares, 1))
          .as("seed %d", seed)
          .isCloseTo(least, within(1e-9));
    }
  }

  @Test
  void reachesTheBoundWhereGroupsAreSmall() {
    for (int seed = 0; seed < 4; seed++) {
      double[] shares = seed % 2 == 0 ? FIFTHS : UNEQUAL;
      Sample sample = Sample.random(seed, 2000, 4, 15);
      int[] folds = quick(shares).assign(sample.groups());
      assertThat(sizesFit(sample, folds, shares)).as("seed %d", seed).isTrue();
      assertThat(sample.deviation(folds, shares, 1))
          .as("seed %d", seed)
          .isCloseTo(bound(sample, folds, shares), within(1e-9));
    }
  }

  @Test
  void balancesPairsThatLabelCountsCannotSee() {
    Sample sample = new Sample(4).add(20, 1, 0, 1).add(20, 1, 2, 3).add(20, 1, 0, 2);
    sample.add(20, 1, 1, 3).add(20, 1, 0, 3).add(20, 1, 1, 2);
    int[] folds = quick(FIFTHS).assign(sample.groups());
    assertThat(sample.counts(folds, 5, 2).values())
        .hasSize(6)
        .allSatisfy(counts -> assertThat(counts).containsOnly(4));
  }

  @Test
  void fitsSizesWithAFewLargeGroups() {
    Sample sample = Sample.random(3, 40, 400, 3);
    assertThat(sizesFit(sample, quick(FIFTHS).assign(sample.groups()), FIFTHS)).isTrue();
  }

  @Test
  void aGiantGroupFillsOneFoldAndTheRestAreEven() {
    Sample sample = new Sample(2).add(1, 500, 0).add(40, 1, 0).add(360, 1, 1);
    int[] folds = quick(FIFTHS).assign(sample.groups());
    assertThat(Arrays.stream(sample.sizes(folds, 5)).sorted().toArray())
        .satisfies(sizes -> assertThat(sizes[0]).isGreaterThanOrEqualTo(99))
        .satisfies(sizes -> assertThat(sizes[4]).isLessThanOrEqualTo(501));
    assertThat(sample.labelCounts(folds, 5, 0)).containsExactlyInAnyOrder(10, 10, 10, 10, 500);
  }

  @Test
  void noFoldIsEmptyWhenThereAreEnoughGroups() {
    Sample sample = new Sample(1).add(3, 10, 0);
    assertThat(quick(0.98, 0.01, 0.01).assign(sample.groups())).containsExactlyInAnyOrder(0, 1, 2);
  }

  @Test
  void coverPutsARareLabelInEveryFold() {
    Sample sample = new Sample(2).add(3, 2, 0).add(200, 1, 1);
    assertThat(sample.labelCounts(quick(UNEQUAL).assign(sample.groups()), 3, 0)).contains(0);
    int[] folds = quick(UNEQUAL).cover(true).assign(sample.groups());
    assertThat(sample.labelCounts(folds, 3, 0)).containsOnly(2);
    assertThat(sizesFit(sample, folds, UNEQUAL)).isTrue();
  }

  @Test
  void pinnedGroupsStayAndTheOthersRestoreTheBalance() {
    Sample sample = Sample.random(5, 1500, 3, 8);
    Random random = new Random(5);
    int[] pins = IntStream.range(0, 1500).map(g -> g < 400 ? random.nextInt(3) : -1).toArray();
    int[] folds = quick(FIFTHS).pin(pins).assign(sample.groups());
    assertThat(folds).startsWith(Arrays.copyOf(pins, 400));
    assertThat(sizesFit(sample, folds, FIFTHS)).isTrue();
    assertThat(sample.deviation(folds, FIFTHS, 1))
        .isCloseTo(bound(sample, folds, FIFTHS), within(1e-9));
  }

  @Test
  void pinningEveryGroupChangesNothing() {
    int[] pins = {0, 0, 0, 1};
    assertThat(quick(FIFTHS).pin(pins).assign(new Sample(2).add(4, 2, 0, 1).groups()))
        .containsExactly(pins);
  }

  @Test
  void barredGroupsStayOutEvenWhenFewAreLeft() {
    Sample sample = Sample.random(6, 1000, 3, 6);
    BitSet barred = new BitSet();
    barred.set(0, 560);
    int[] folds = quick(FIFTHS).bar(3, barred).bar(4, barred).assign(sample.groups());
    assertThat(Arrays.copyOf(folds, 560)).containsOnly(0, 1, 2);
    assertThat(sizesFit(sample, folds, FIFTHS)).isTrue();
  }

  @Test
  void theSeedAloneDecidesBetweenGoodAssignments() {
    Groups groups = Sample.random(7, 300, 3, 6).groups();
    int[] folds = quick(FIFTHS).seed(1).assign(groups);
    assertThat(quick(FIFTHS).seed(1).assign(groups)).isEqualTo(folds);
    int[] other = quick(FIFTHS).seed(2).assign(groups);
    assertThat(IntStream.range(0, 300).filter(g -> folds[g] == other[g]).count()).isLessThan(100);
  }

  @Test
  void groupsWithoutLabelsAreDividedBySize() {
    Sample sample = new Sample(0).add(100, 3).add(50, 1);
    assertThat(sizesFit(sample, quick(UNEQUAL).assign(sample.groups()), UNEQUAL)).isTrue();
    assertThat(quick(UNEQUAL).assign(Groups.builder(3).build())).isEmpty();
  }

  @Test
  void takesClassesByExampleInAnyOrder() {
    Groups groups = Groups.ofClasses(new int[] {3, 0, 1, 3, 0}, new int[] {1, 0, 1, 0, 0});
    assertThat(IntStream.range(0, groups.count()).mapToLong(groups::size))
        .containsExactly(2L, 1L, 0L, 2L);
    assertThat(groups.labels.byFold(new int[] {0, 1, 0, 1}, 2))
        .isDeepEqualTo(new long[][] {{2, 0}, {1, 2}});
  }

  @Test
  void refusesWhatItCannotUse() {
    Groups groups = new Sample(1).add(4, 1, 0).groups();
    BitSet all = BitSet.valueOf(new long[] {15});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stratifier.withShares(1, 0))
        .withMessageContaining("positive share");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> quick(1, 1).bar(0, all).bar(1, all).assign(groups))
        .withMessageContaining("barred from every fold");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> quick(1, 1).pin(new int[3]).assign(groups))
        .withMessage("There are 4 groups but 3 pins.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Groups.builder(3).addExamples(1, 2, 1))
        .withMessageContaining("must rise");
    assertThatIllegalStateException()
        .isThrownBy(() -> Groups.builder(3).addExamples(1).build())
        .withMessageContaining("endGroup");
  }
}
