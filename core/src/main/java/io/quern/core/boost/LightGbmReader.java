package io.quern.core.boost;

import io.quern.core.flock.Binning;
import io.quern.core.flock.Bins;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads back what {@link LightGbmWriter} wrote, given the bins that the model was trained on. */
final class LightGbmReader {
  private final Map<String, String> fields = new HashMap<>();

  /** Takes the header, or one tree. */
  private LightGbmReader(String paragraph) {
    for (String line : paragraph.split("\n", -1)) {
      int equals = line.indexOf('=');
      if (equals > 0) {
        fields.put(line.substring(0, equals), line.substring(equals + 1));
      }
    }
  }

  static Model read(String text, Binning binning) {
    List<String> paragraphs = List.of(text.split("\n\n", -1));
    int last = paragraphs.size() - 1;
    require(last >= 2 && paragraphs.get(last).startsWith("end of trees"), "it is cut short");
    LightGbmReader header = new LightGbmReader(paragraphs.get(0));
    require(header.integer("max_feature_idx") + 1 == binning.features(), "it has other features");
    Tree[] trees =
        paragraphs.subList(1, last).stream()
            .map(paragraph -> new LightGbmReader(paragraph).tree(binning))
            .toArray(Tree[]::new);
    BoostOptions options =
        BoostOptions.builder()
            .objective(header.objective())
            .numClass(Math.max(2, header.integer("num_class")))
            .learningRate(new LightGbmReader(paragraphs.get(1)).numbers("shrinkage", 1)[0])
            .build();
    return new Model(binning, options, trees);
  }

  private Objective objective() {
    return switch (field("objective").split(" ", -1)[0]) {
      case "regression" -> Objective.REGRESSION;
      case "binary" -> Objective.BINARY;
      case "multiclass" -> Objective.MULTICLASS;
      default -> throw broken("its objective is " + field("objective"));
    };
  }

  private Tree tree(Binning binning) {
    int leaves = integer("num_leaves");
    int nodes = leaves - 1;
    double[] values = numbers("leaf_value", leaves);
    Tree tree = new Tree(leaves, new int[0]);
    System.arraycopy(values, 0, tree.leafValues, 0, leaves);
    copy("leaf_weight", tree.leafWeights);
    copy("leaf_count", tree.leafRows);
    copy("split_gain", tree.gains);
    copy("internal_value", tree.nodeValues);
    copy("internal_weight", tree.nodeWeights);
    copy("internal_count", tree.nodeRows);
    copy("left_child", tree.left);
    copy("right_child", tree.right);
    int[] features = integers("split_feature", nodes);
    int[] kinds = integers("decision_type", nodes);
    double[] thresholds = numbers("threshold", nodes);
    int[][] levelSets = levelSets();
    for (int node = 0; node < nodes; node++) {
      for (int child : new int[] {tree.left[node], tree.right[node]}) {
        require(child < 0 ? ~child < leaves : child > node && child < nodes, "a tree is tangled");
      }
      require(features[node] >= 0 && features[node] < binning.features(), "it has other features");
      tree.rules[node] =
          rule(
              features[node],
              binning.bins(features[node]),
              kinds[node],
              thresholds[node],
              levelSets);
    }
    return tree;
  }

  private static Rule rule(int feature, Bins bins, int kind, double threshold, int[][] levelSets) {
    require(
        ((kind & LightGbmWriter.CATEGORICAL) != 0) == bins.isCategorical(), "it has other bins");
    if (bins.isCategorical()) {
      require(threshold >= 0 && threshold < levelSets.length, "a set of levels is missing");
      int[] levels = levelSets[(int) threshold];
      require(levels.length > 0 && levels[levels.length - 1] < bins.missing(), "it has other bins");
      return Rule.levels(feature, levels);
    }
    int bin = Arrays.binarySearch(bins.bounds(), threshold);
    require(bin >= 0, "it has other bins");
    return Rule.threshold(
        feature, bin, bins.missing(), (kind & LightGbmWriter.MISSING_GOES_LEFT) != 0);
  }

  private int[][] levelSets() {
    int count = integer("num_cat");
    if (count == 0) {
      return new int[0][];
    }
    int[] edges = integers("cat_boundaries", count + 1);
    int[] words = integers("cat_threshold", edges[count]);
    int[][] sets = new int[count][];
    for (int set = 0; set < count; set++) {
      require(
          edges[set] >= 0 && edges[set] < edges[set + 1] && edges[set + 1] <= words.length,
          "a set of levels is missing");
      int[] own = Arrays.copyOfRange(words, edges[set], edges[set + 1]);
      sets[set] =
          IntStream.range(0, own.length * Integer.SIZE)
              .filter(bit -> (own[bit / Integer.SIZE] >>> bit & 1) != 0)
              .toArray();
    }
    return sets;
  }

  private void copy(String key, double[] into) {
    System.arraycopy(numbers(key, into.length), 0, into, 0, into.length);
  }

  private void copy(String key, int[] into) {
    System.arraycopy(integers(key, into.length), 0, into, 0, into.length);
  }

  private int integer(String key) {
    return integers(key, 1)[0];
  }

  // The words of a set of levels are unsigned.
  private int[] integers(String key, int count) {
    return Arrays.stream(words(key, count)).mapToInt(word -> (int) Long.parseLong(word)).toArray();
  }

  private double[] numbers(String key, int count) {
    return Arrays.stream(words(key, count))
        .mapToDouble(
            word -> word.equals("inf") ? Double.POSITIVE_INFINITY : Double.parseDouble(word))
        .toArray();
  }

  private String[] words(String key, int count) {
    String[] words = field(key).isEmpty() ? new String[0] : field(key).split(" ", -1);
    require(words.length == count, key + " has the wrong length");
    return words;
  }

  private String field(String key) {
    String value = fields.get(key);
    if (value == null) {
      throw broken(key + " is missing");
    }
    return value;
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw broken(problem);
    }
  }

  private static IllegalArgumentException broken(String problem) {
    return new IllegalArgumentException(problem);
  }
}
