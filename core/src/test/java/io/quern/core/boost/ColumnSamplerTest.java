package io.quern.core.boost;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.testing.Shared;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ColumnSamplerTest {
  @Test
  void replaysLightGbmsRecordedCalls() throws IOException {
    int played = 0;
    for (String line : Shared.recorded("lightgbm-sampler.jsonl")) {
      JsonNode recorded = new ObjectMapper().readTree(line);
      if (!recorded.get("tags").toString().contains("stale-mask")) {
        replay(recorded);
        played++;
      }
    }
    assertThat(played).isEqualTo(58);
  }

  @Test
  void theFirstTreeHasLightGbmsSecondDraw() {
    ColumnSampler sampler =
        sampler(20, BoostOptions.builder().sampler(Sampler.LIGHTGBM).featureFraction(0.5));

    assertThat(sampler.treeMask()).containsExactly(0, 5, 6, 8, 10, 12, 13, 15, 18, 19);
    assertThat(sampler.nextTree()).containsExactly(0, 3, 4, 6, 7, 9, 10, 11, 13, 17);
  }

  @Test
  void lightGbmFavoursEveryOtherFeature() {
    double[] shares = shares(Sampler.LIGHTGBM, 10, 0.2);

    assertThat(Math.abs(shares[0] - shares[1])).isGreaterThan(0.15);
  }

  @ParameterizedTest
  @CsvSource({"10,0.2", "16,0.125", "10,0.8"})
  void fairGivesEveryFeatureTheSameChance(int features, double fraction) {
    assertThat(Arrays.stream(shares(Sampler.FAIR, features, fraction)))
        .allMatch(share -> Math.abs(share - fraction) < 0.01);
  }

  @ParameterizedTest
  @EnumSource(Sampler.class)
  void aNodeKeepsToTheGroupsThatHoldItsBranch(Sampler kind) {
    List<int[]> groups = List.of(new int[] {1, 0, 2}, new int[] {2, 3});
    ColumnSampler sampler =
        sampler(6, BoostOptions.builder().sampler(kind).interactionConstraints(groups));

    assertThat(sampler.nextNode(new int[0])).containsExactly(0, 1, 2, 3);
    assertThat(sampler.nextNode(new int[] {2})).containsExactly(0, 1, 2, 3);
    assertThat(sampler.nextNode(new int[] {2, 3})).containsExactly(2, 3);
  }

  @Test
  void aFractionRaisedToOneBringsAllFeaturesBack() {
    ColumnSampler sampler = sampler(8, BoostOptions.builder().featureFraction(0.25));

    sampler.reconfigure(BoostOptions.builder().build());

    assertThat(sampler.nextTree()).hasSize(8);
  }

  private static void replay(JsonNode recorded) {
    List<Integer> unusable = Arrays.stream(ints(recorded.get("unusable"))).boxed().toList();
    int[] usable =
        IntStream.range(0, recorded.get("num_features").asInt())
            .filter(f -> !unusable.contains(f))
            .toArray();
    List<int[]> groups =
        recorded.get("constraints").valueStream().map(ColumnSamplerTest::ints).toList();
    ColumnSampler sampler =
        new ColumnSampler(usable, options(recorded).interactionConstraints(groups).build());
    for (JsonNode call : recorded.get("calls")) {
      String op = call.get("op").asText();
      if (op.equals("config")) {
        sampler.reconfigure(options(call).build());
      }
      int[] mask =
          switch (op) {
            case "tree" -> sampler.nextTree();
            case "node" -> sampler.nextNode(ints(call.get("branch")));
            default -> sampler.treeMask();
          };
      assertThat(mask).as("%s %s", recorded.get("id"), call).isEqualTo(ints(call.get("mask")));
      assertThat(((Generator.Congruential) sampler.generator).state)
          .isEqualTo((int) call.get("state").asLong());
    }
  }

  private static BoostOptions.Builder options(JsonNode settings) {
    return BoostOptions.builder()
        .sampler(Sampler.LIGHTGBM)
        .featureFraction(settings.get("feature_fraction").asDouble())
        .featureFractionByNode(settings.get("feature_fraction_bynode").asDouble())
        .featureFractionSeed(settings.get("seed").asInt());
  }

  private static int[] ints(JsonNode array) {
    return array.valueStream().mapToInt(JsonNode::asInt).toArray();
  }

  private static double[] shares(Sampler kind, int features, double fraction) {
    int trees = 40_000;
    ColumnSampler sampler =
        sampler(features, BoostOptions.builder().sampler(kind).featureFraction(fraction));
    double[] shares = new double[features];
    for (int tree = 0; tree < trees; tree++) {
      Arrays.stream(sampler.nextTree()).forEach(feature -> shares[feature] += 1.0 / trees);
    }
    return shares;
  }

  private static ColumnSampler sampler(int features, BoostOptions.Builder options) {
    return new ColumnSampler(IntStream.range(0, features).toArray(), options.build());
  }
}
