package io.quern.core.strata;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quern.testing.Shared;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.MersenneTwister;
import org.junit.jupiter.api.Test;

class IterativeStratificationTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Test
  void givesTheReferenceFoldsForEveryRecordedCase() throws IOException {
    List<String> lines = Shared.recorded("ptbxl-stratify.jsonl");
    assertThat(lines).hasSize(30);
    for (String line : lines) {
      JsonNode recorded = JSON.readTree(line);
      double[] ratios = JSON.treeToValue(recorded.get("ratios"), double[].class);
      int[] folds = Stratifier.ptbxl(groups(recorded), ratios, 0);
      int[][] members = new int[ratios.length][];
      Arrays.setAll(
          members,
          fold -> IntStream.range(0, folds.length).filter(g -> folds[g] == fold).toArray());
      assertThat(members)
          .as(recorded.get("name").asText())
          .isDeepEqualTo(JSON.treeToValue(recorded.get("expected"), int[][].class));
    }
  }

  private static Groups groups(JsonNode recorded) throws IOException {
    List<String> classes = List.of(JSON.treeToValue(recorded.get("classes"), String[].class));
    Groups.Builder builder = Groups.builder(classes.size());
    JsonNode data = recorded.get("data");
    for (int group = 0; group < data.size(); group++) {
      builder.addExamples(recorded.get("samples_per_group").path(group).asInt(1));
      data.get(group).forEach(label -> builder.addLabel(classes.indexOf(label.asText()), 1));
      builder.endGroup();
    }
    return builder.build();
  }

  @Test
  void agreesWithRescanningEverythingAtEachStep() {
    double[][] ratios = {{0.8, 0.1, 0.1}, {0.2, 0.2, 0.2, 0.2, 0.2}, {1 / 3.0, 1 / 3.0, 1 / 3.0}};
    for (int seed = 0; seed < 60; seed++) {
      Sample sample = Sample.random(seed, 5 + 2 * seed, 4, 9);
      assertThat(Stratifier.ptbxl(sample.groups(), ratios[seed % 3], seed))
          .as("seed %d", seed)
          .containsExactly(slowly(sample, ratios[seed % 3], seed));
    }
  }

  private static int[] slowly(Sample sample, double[] ratios, int seed) {
    MersenneTwister random = new MersenneTwister(seed);
    int[][] held = new int[sample.examples.size()][sample.labelCount];
    for (int group = 0; group < held.length; group++) {
      for (int label : sample.examples.get(group).stream().flatMapToInt(Arrays::stream).toArray()) {
        held[group][label]++;
      }
    }
    int size = sample.examples.stream().mapToInt(List::size).sum();
    double[] room = Arrays.stream(ratios).map(ratio -> ratio * size).toArray();
    double[][] wanted = new double[sample.labelCount][];
    Arrays.setAll(wanted, n -> Arrays.stream(ratios).map(ratio -> ratio * left(held, n)).toArray());
    int[] folds = new int[held.length];
    Arrays.fill(folds, Stratifier.UNASSIGNED);
    while (true) {
      int label =
          IntStream.range(0, sample.labelCount)
              .boxed()
              .filter(n -> left(held, n) > 0)
              .min(Comparator.comparingInt(n -> left(held, n)))
              .orElse(-1);
      if (label < 0) {
        return folds;
      }
      Comparator<Integer> rising = Comparator.comparingInt(group -> held[group][label]);
      for (int group :
          IntStream.range(0, held.length)
              .boxed()
              .filter(group -> held[group][label] > 0)
              .sorted(rising.thenComparing(Comparator.naturalOrder()).reversed())
              .toList()) {
        List<Integer> tied = new ArrayList<>(IntStream.range(0, ratios.length).boxed().toList());
        keepLargest(tied, wanted[label]);
        keepLargest(tied, room);
        int drawn = tied.size() == 1 ? 0 : tied.size();
        while (drawn >= tied.size()) {
          drawn = random.nextInt() & (2 * Integer.highestOneBit(tied.size() - 1) - 1);
        }
        folds[group] = tied.get(drawn);
        room[folds[group]] -= sample.examples.get(group).size();
        for (int other = 0; other < sample.labelCount; other++) {
          for (; held[group][other] > 0; held[group][other]--) {
            wanted[other][folds[group]]--;
          }
        }
      }
    }
  }

  private static int left(int[][] held, int label) {
    return Arrays.stream(held).mapToInt(counts -> counts[label]).sum();
  }

  private static void keepLargest(List<Integer> folds, double[] values) {
    double largest = folds.stream().mapToDouble(fold -> values[fold]).max().orElseThrow();
    folds.removeIf(fold -> values[fold] < largest);
  }
}
