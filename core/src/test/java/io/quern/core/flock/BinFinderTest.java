package io.quern.core.flock;

import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinFinderTest {
  @Test
  void boundsOfAnySizeThatDifferInTheirLastBitAreToldApart() {
    Random random = new Random(1);
    double[] numbers =
        DoubleStream.concat(
                DoubleStream.of(0, Double.MAX_VALUE, -Double.MAX_VALUE),
                random.longs(200).mapToDouble(Double::longBitsToDouble))
            .flatMap(x -> DoubleStream.of(Math.nextDown(x), x, Math.nextUp(x)))
            .filter(x -> !Double.isNaN(x))
            .sorted()
            .toArray();
    for (int round = 0; round < 20; round++) {
      double[] bounds =
          Arrays.stream(numbers)
              .filter(x -> x == POSITIVE_INFINITY || (Double.isFinite(x) && random.nextBoolean()))
              .toArray();
      Bins bins = Bins.numeric(bounds, 0);
      for (double number : numbers) {
        assertThat(bins.binOf(number))
            .isEqualTo(Arrays.stream(bounds).filter(bound -> bound < number).count());
      }
    }
  }

  @Test
  void zeroAndMissingHaveBinsOfTheirOwn() {
    Bins bins = finder(-2, -2, -2, -1, 0, 1, 1, 1, 1, 5, NaN).numeric(0, 255);

    assertThat(bins.bounds())
        .containsExactly(
            Math.nextUp(-1.5), -Cuts.ZERO, Cuts.ZERO, Math.nextUp(3.0), POSITIVE_INFINITY);
    assertThat(Arrays.stream(new double[] {-9, -1, 0, 1, 9, NaN}).mapToInt(bins::binOf))
        .containsExactly(0, 1, 2, 3, 4, 5);
    assertThat(bins.cold()).isEqualTo(3);
  }

  @Test
  void aValueGoesToTheFirstBoundThatIsNotBelowIt() {
    Random random = new Random(1);
    for (int size = 1; size < 70; size++) {
      double[] bounds =
          random.ints(-99, 99).distinct().limit(size).sorted().asDoubleStream().toArray();
      bounds[size - 1] = POSITIVE_INFINITY;
      Bins bins = Bins.numeric(bounds, 0);
      for (int twice = -200; twice <= 200; twice++) {
        double value = twice / 2.0;
        assertThat(bins.binOf(value))
            .isEqualTo(Arrays.stream(bounds).filter(b -> b < value).count());
      }
      assertThat(bins.binOf(-0.0)).isEqualTo(bins.binOf(0.0));
      assertThat(bins.binOf(POSITIVE_INFINITY)).isEqualTo(size - 1);
      assertThat(bins.binOf(Double.NEGATIVE_INFINITY)).isZero();
    }
  }

  @Test
  void extremeAndAdjacentValuesGiveValidBoundsWithinTheLimit() {
    double[] awkward = {
      POSITIVE_INFINITY,
      -POSITIVE_INFINITY,
      Double.MAX_VALUE,
      Double.MIN_VALUE,
      1e-35,
      1.1e-35,
      1,
      Math.nextUp(1.0),
      Math.nextDown(1.0),
      -1,
      Math.nextUp(-1.0),
      0,
      NaN
    };
    Random random = new Random(2);
    for (int round = 0; round < 500; round++) {
      double[] values =
          random.ints(random.nextInt(80), 0, awkward.length).mapToDouble(i -> awkward[i]).toArray();
      int limit = 2 + random.nextInt(12);
      assertThat(finder(values).numeric(0, limit).bounds()).hasSizeLessThanOrEqualTo(limit);
    }
  }

  @Test
  void aSampleGivesEvenBinsThatNoOrderOrPartitioningChanges() {
    Random random = new Random(3);
    // 300 cells a row leave room for a sample of under a quarter of these rows.
    double[][] rows = new double[15_000][];
    Arrays.setAll(rows, row -> random.doubles(row == 9_000 ? 300 : 2).toArray());
    rows[77] = new double[] {-5, 0.5};
    BinFinder whole = new BinFinder(7);
    Tables.forEach(rows, whole::add);
    Bins bins = whole.numeric(0, 16);

    for (int parts : new int[] {2, 13}) {
      Collections.shuffle(Arrays.asList(rows), random);
      BinFinder merged = new BinFinder(7);
      for (int part = 0; part < parts; part++) {
        BinFinder finder = new BinFinder(7);
        int from = part * rows.length / parts;
        Tables.forEach(
            Arrays.copyOfRange(rows, from, (part + 1) * rows.length / parts), finder::add);
        merged.merge(finder);
      }
      assertThat(merged.numeric(0, 16)).isEqualTo(bins);
    }
    BinFinder otherSeed = new BinFinder(8);
    Tables.forEach(rows, otherSeed::add);
    assertThat(otherSeed.numeric(0, 16)).isNotEqualTo(bins);

    assertThat(bins.binOf(-5)).as("the one negative row").isLessThan(bins.binOf(0.0));
    for (int bin = 2; bin < 16; bin++) {
      int wanted = bin;
      assertThat(Arrays.stream(rows).filter(row -> bins.binOf(row[0]) == wanted).count())
          .isBetween(750L, 1_400L);
    }
  }

  // A repeated row, and a value that a few repeated rows share.
  @ParameterizedTest
  @CsvSource({"1, 2", "1, 60", "6, 20"})
  void aHeavyValueOfRepeatedRowsHasItsBinUnderEverySeedAndOrder(int kinds, int oneIn) {
    Random random = new Random(kinds);
    double[][] rows = new double[40_000][];
    Arrays.setAll(
        rows,
        row ->
            row % oneIn == 1
                ? new double[] {0.37, random.nextInt(kinds)}
                : random.doubles(row == 0 ? 600 : 2).toArray());
    for (int seed = 0; seed < 4; seed++) {
      Bins bins = recounted(rows, seed, 1).numeric(0, 255);

      assertThat(
              Arrays.stream(rows)
                  .filter(row -> row[0] != 0.37 && bins.binOf(row[0]) == bins.binOf(0.37))
                  .count())
          .as("others in its bin, seed %d", seed)
          .isLessThan(150);
      assertThat(bins.cold()).as("seed %d", seed).isEqualTo(bins.binOf(0.37));
      Collections.shuffle(Arrays.asList(rows), random);
      assertThat(recounted(rows, seed, 7).numeric(0, 255)).isEqualTo(bins);
    }
  }

  @Test
  void aHeavyLevelOfRepeatedRowsIsListedFirst() {
    for (int seed = 0; seed < 4; seed++) {
      Consumer<Consumer<FeatureRow>> rows =
          action -> {
            FeatureRow row = new FeatureRow();
            for (int i = 0; i < 150_000; i++) {
              row.clear();
              row.add(0, i % 20 == 0 ? "home" : "u" + i);
              action.accept(row);
            }
          };
      BinFinder finder = new BinFinder(seed);
      rows.accept(finder::add);
      Recount recount = new Recount(finder);
      rows.accept(recount::add);
      recount.applyTo(finder);

      assertThat(finder.categorical(0).levels().get(0)).isEqualTo("home");
    }
  }

  @Test
  void heavyValuesInUnlikeRowsNeedNoRecount() {
    Random random = new Random(5);
    double[][] rows = new double[60_000][];
    Arrays.setAll(rows, row -> random.doubles(row == 0 ? 600 : 3).toArray());
    Arrays.stream(rows).forEach(row -> row[1] = Math.floor(1 / row[1]) + 1);
    BinFinder finder = new BinFinder(0);
    Tables.forEach(rows, finder::add);

    assertThat(new Recount(finder).isNeeded()).isFalse();
  }

  private static BinFinder recounted(double[][] rows, long seed, int parts) {
    List<double[][]> pieces =
        IntStream.range(0, parts)
            .mapToObj(
                i ->
                    Arrays.copyOfRange(
                        rows, i * rows.length / parts, (i + 1) * rows.length / parts))
            .toList();
    BinFinder whole = new BinFinder(seed);
    for (double[][] piece : pieces) {
      BinFinder finder = new BinFinder(seed);
      Tables.forEach(piece, finder::add);
      whole.merge(finder);
    }
    Recount doubts = new Recount(whole);
    for (double[][] piece : pieces) {
      Recount recount = new Recount(doubts);
      Tables.forEach(piece, recount::add);
      doubts.merge(recount);
    }
    doubts.applyTo(whole);
    return whole;
  }

  @Test
  void levelsFallByCountAndRareOnesAreKeptUnlessAskedOtherwise() {
    BinFinder finder = new BinFinder(0);
    FeatureRow row = new FeatureRow();
    for (String level : "c c c b b b a a a a z".split(" ", -1)) {
      row.clear();
      row.add(0, level);
      finder.add(row);
    }

    assertThat(finder.categorical(0).levels()).containsExactly("a", "b", "c", "z");
    Bins common = finder.commonLevels(0, 255);
    assertThat(common.levels()).containsExactly("a", "b", "c");
    assertThat(List.of(common.binOf("c"), common.binOf("z"), common.binOf(NaN)))
        .containsExactly(2, 3, 4);
  }

  @Test
  void numbersServeAsLevelsWithAbsentCellsAsZero() {
    Bins bins = finder(0, 0, 0, 3, 3, 0.1, NaN, NaN, NaN, NaN).categorical(0);

    assertThat(bins.levels()).containsExactly("0", "3", "0.1");
    assertThat(bins.cold()).isEqualTo(bins.missing());
  }

  @Test
  void everyNumberIsReadBackFromItsName() {
    new Random(4)
        .longs(2_000)
        .mapToDouble(Double::longBitsToDouble)
        .filter(Double::isFinite)
        .forEach(n -> assertThat(Double.parseDouble(FeatureRow.levelOf(n))).isEqualTo(n));
  }

  @Test
  void refusesFeaturesOutOfOrder() {
    FeatureRow row = new FeatureRow();
    row.add(5, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> row.add(5, 2))
        .withMessageContaining("6..");
  }

  private static BinFinder finder(double... column) {
    BinFinder finder = new BinFinder(0);
    Tables.forEach(
        IntStream.range(0, column.length)
            .mapToObj(i -> new double[] {column[i]})
            .toArray(double[][]::new),
        finder::add);
    return finder;
  }
}
