package io.quern.core.flock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.quern.testing.Shared;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlockTableTest {
  @Test
  void codesNumberTheHotBinsOfEachFeatureInTurn() {
    double inf = Double.POSITIVE_INFINITY;
    Binning binning =
        new Binning(
            List.of(
                Bins.numeric(new double[] {0, inf}, 0),
                Bins.numeric(new double[] {-1, 0, inf}, 1)));
    FlockPlan plan = FlockPlan.of(binning, new int[] {0, 0});
    double[][] rows = {{0, 0}, {1, 0}, {Double.NaN, 0}, {0, -1}, {0, 1}, {0, Double.NaN}};

    PackedRows packed = plan.pack(Tables.bin(binning, rows));

    assertThat(IntStream.range(0, 6).map(row -> packed.code(row, 0)))
        .containsExactly(0, 1, 2, 3, 4, 5);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void agreesWithThePlainMatrix(long seed) {
    Random random = new Random(seed);
    double[][] rows = Tables.mixed(random, 3_000);
    FlockTable table = Tables.pack(rows, 5);

    assertThat(table.plan().flocks())
        .as("five loose features and two one-hot variables")
        .isEqualTo(7);
    assertThat(overflow(table)).isZero();
    assertAgrees(table, rows, random);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void newRowsThatClashOrWakeAConstantLoseNoBin(long seed) {
    Random random = new Random(seed);
    FlockPlan plan = Tables.pack(Tables.mixed(random, 1_000), 5).plan();
    double[][] rows = Tables.mixed(random, 500);
    for (double[] row : rows) {
      row[random.nextInt(row.length)] = random.nextBoolean() ? Double.NaN : 1;
    }
    List<PackedRows> blocks = new ArrayList<>();
    for (int from = 0; from < rows.length; from += 125) {
      blocks.add(plan.pack(Tables.bin(plan.binning(), Arrays.copyOfRange(rows, from, from + 125))));
    }
    FlockTable table = FlockTable.of(plan, blocks);

    assertThat(overflow(table)).isGreaterThan(100);
    assertAgrees(table, rows, random);
  }

  @Test
  void aFlockMayHaveMoreCodesThanTwoBytesHold() {
    double[][] rows = new double[70_000][];
    Arrays.setAll(rows, row -> new double[] {row});
    List<String> levels = IntStream.range(0, rows.length).mapToObj(String::valueOf).toList();
    FlockPlan plan = FlockPlan.of(new Binning(List.of(Bins.categorical(levels, 0))), new int[1]);

    assertAgrees(Tables.packUnder(plan, rows), rows, new Random(1));
  }

  @Test
  void conflictsOfPartsMergeAndWindowsKeepFlocksExclusive() {
    Random random = new Random(5);
    double[][] rows = new double[600][300];
    for (double[] row : rows) {
      random.ints(4, 0, row.length).forEach(feature -> row[feature] = 1);
    }
    Binning binning = Tables.binning(rows, Set.of());
    List<Integer> flocks = new ArrayList<>();
    for (int maxWords : new int[] {300, 600, 10_000}) {
      Conflicts conflicts = new Conflicts(binning, maxWords);
      for (int from = 0; from < rows.length; from += 200) {
        BinnedRows part = Tables.bin(binning, Arrays.copyOfRange(rows, from, from + 200));
        conflicts.merge(new Conflicts(binning, maxWords).add(binning, part));
      }
      FlockPlan plan = FlockPlan.find(binning, conflicts);
      assertThat(overflow(Tables.packUnder(plan, rows))).isZero();
      flocks.add(plan.flocks());
    }
    assertThat(flocks.get(0)).isGreaterThan(flocks.get(2));
  }

  @Test
  void refusesRowsOutOfOrder() {
    FlockTable table = Tables.pack(Tables.mixed(new Random(1), 10));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> table.select(new int[] {3, 3}))
        .withMessageContaining("entry 1 is 3");
  }

  @ParameterizedTest
  @CsvSource({"a9a.libsvm.gz,123,18", "diabetes-onehot.libsvm.gz,2511,52", "sms.libsvm,7785,109"})
  void packsPublicTablesTightly(String file, int features, int most) {
    List<String> lines = Shared.lines("data/features/" + file);
    BinFinder finder = new BinFinder(0);
    forEachRow(lines, finder::add);
    Binning binning =
        new Binning(IntStream.range(0, features).mapToObj(f -> finder.numeric(f, 254)).toList());
    BinnedRows.Builder rows = BinnedRows.builder(binning);
    forEachRow(lines, rows::add);

    FlockPlan plan = FlockPlan.find(binning, new Conflicts(binning).add(binning, rows.build()));

    assertThat(plan.flocks()).isLessThanOrEqualTo(most);
  }

  private static void assertAgrees(FlockTable table, double[][] rows, Random random) {
    int[] chosen = IntStream.range(0, rows.length).filter(row -> random.nextInt(3) == 0).toArray();
    FlockTable selected = table.select(chosen);
    double[] weights = random.ints(rows.length, -9, 9).asDoubleStream().toArray();
    double[][] histograms = table.histograms(weights);
    int[][] walked = walk(table);
    for (int f = 0; f < rows[0].length; f++) {
      int feature = f;
      Bins bins = table.plan().binning().bins(feature);
      int[] expected = Arrays.stream(rows).mapToInt(row -> bins.binOf(row[feature])).toArray();
      assertThat(column(table, feature)).isEqualTo(expected);
      assertThat(walked[feature]).isEqualTo(expected);
      assertThat(column(table.project(new int[] {0, feature}), 1)).isEqualTo(expected);
      assertThat(column(selected, feature))
          .isEqualTo(Arrays.stream(chosen).map(r -> expected[r]).toArray());

      double[] sums = new double[bins.count()];
      IntStream.range(0, rows.length).forEach(row -> sums[expected[row]] += weights[row]);
      assertThat(histograms[feature]).isEqualTo(sums);

      int[] order = chosen.clone();
      int middle =
          table.partition(
              order, 5, order.length, feature, bin -> bin % 2 == 0, new int[order.length]);
      IntPredicate even = row -> expected[row] % 2 == 0;
      assertThat(Arrays.copyOfRange(order, 5, middle))
          .isEqualTo(Arrays.stream(chosen).skip(5).filter(even).toArray());
      assertThat(Arrays.copyOfRange(order, middle, order.length))
          .isEqualTo(Arrays.stream(chosen).skip(5).filter(even.negate()).toArray());
    }
  }

  private static int[][] walk(FlockTable table) {
    Binning binning = table.plan().binning();
    int[][] bins = new int[binning.features()][table.rows()];
    IntStream.range(0, bins.length).forEach(f -> Arrays.fill(bins[f], binning.bins(f).cold()));
    CellVisitor record = (row, feature, bin) -> bins[feature][row] = bin;
    IntStream.range(0, table.plan().flocks()).forEach(flock -> table.forEachHot(flock, record));
    table.forEachOverflow(record);
    return bins;
  }

  private static int[] column(FlockTable table, int feature) {
    return IntStream.range(0, table.rows()).map(row -> table.bin(row, feature)).toArray();
  }

  private static int overflow(FlockTable table) {
    int[] cells = {0};
    table.forEachOverflow((row, feature, bin) -> cells[0]++);
    return cells[0];
  }

  private static void forEachRow(List<String> lines, Consumer<FeatureRow> action) {
    FeatureRow row = new FeatureRow();
    for (String line : lines) {
      String[] parts = line.strip().replace(':', ' ').split(" ", -1);
      row.clear();
      for (int i = 1; i < parts.length; i += 2) {
        row.add(Integer.parseInt(parts[i]) - 1, Integer.parseInt(parts[i + 1]));
      }
      action.accept(row);
    }
  }
}
