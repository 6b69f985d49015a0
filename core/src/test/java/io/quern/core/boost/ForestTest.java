package io.quern.core.boost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.quern.core.flock.Binning;
import io.quern.core.flock.FlockTable;
import io.quern.core.flock.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ForestTest {
  private final double[][] rows = Tables.mixed(new Random(1), 5_000);
  private final FlockTable table = Tables.pack(rows, 5);
  private final List<String> names =
      IntStream.range(0, rows[0].length).mapToObj(f -> "f" + f).toList();

  @ParameterizedTest
  @EnumSource(Objective.class)
  void aModelReadFromItsTextPredictsAsTheTreesDoBitForBit(Objective objective) {
    Model model = train(objective);
    double[][] fresh = Tables.mixed(new Random(2), 2 * Forest.BLOCK + 77);
    // What training never met: gaps, a new level, and features of one flock that clash.
    for (int row = 0; row < fresh.length; row += 7) {
      fresh[row][row % 6] = row % 2 == 0 ? Double.NaN : 9999;
      fresh[row][10] = 1;
    }
    FlockTable packed = Tables.packUnder(table.plan(), fresh);

    Model read = Model.fromLightGbm(model.toLightGbm(names), table.plan().binning());

    assertThat(read.toLightGbm(names)).isEqualTo(model.toLightGbm(names)).contains("cat_threshold");
    assertThat(new Forest(read).predict(packed.unpack())).isDeepEqualTo(model.predict(packed));
  }

  @Test
  void aModelWithNoSplitPredictsItsConstant() {
    double[] sevens = IntStream.range(0, rows.length).mapToDouble(row -> 7).toArray();
    String text = Booster.train(table, sevens, BoostOptions.builder().build()).toLightGbm(names);

    Forest forest = new Forest(Model.fromLightGbm(text, table.plan().binning()));

    assertThat(forest.predict(table.unpack())[0]).isEqualTo(sevens);
  }

  @Test
  void swappingAFeatureEqualsPredictingTheChangedRows() {
    Model model = train(Objective.REGRESSION);
    Forest forest = new Forest(model);
    int size = 500;
    for (int feature : new int[] {0, 3, 4, 5, 10}) {
      double[][] scores = forest.load(table.unpack(), IntStream.range(0, size).toArray());
      double[] before = scores[0].clone();
      forest.loadDonors(table.unpack(), IntStream.range(size, 2 * size).toArray());

      int[] moved = forest.addSwap(feature, scores);

      double[][] changed = new double[size][];
      for (int row = 0; row < size; row++) {
        changed[row] = rows[row].clone();
        changed[row][feature] = rows[size + row][feature];
      }
      assertThat(scores[0])
          .containsExactly(model.predict(Tables.packUnder(table.plan(), changed))[0], within(1e-9));
      assertThat(IntStream.range(0, size).filter(row -> scores[0][row] != before[row]))
          .allMatch(row -> Arrays.binarySearch(moved, row) >= 0);
    }
  }

  @Test
  void refusesATextThatIsCutOrOfOtherBins() {
    String text = train(Objective.BINARY).toLightGbm(names);
    Binning other = Tables.pack(Tables.mixed(new Random(3), 5_000), 5).plan().binning();

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Model.fromLightGbm(text.substring(0, text.length() / 2), table.plan().binning()))
        .withMessage("it is cut short");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Model.fromLightGbm(text, other))
        .withMessage("it has other bins");
  }

  private Model train(Objective objective) {
    return Booster.train(
        table,
        BoosterTest.targets(rows, objective),
        BoosterTest.options(objective).numIterations(12).build());
  }
}
