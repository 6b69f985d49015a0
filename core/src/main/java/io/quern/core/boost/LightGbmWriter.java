package io.quern.core.boost;

import static java.util.stream.Collectors.joining;

import io.quern.core.flock.Bins;
import io.quern.core.flock.FeatureRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a model in version 4 of LightGBM's text format. */
final class LightGbmWriter {
  private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_.-]");

  // The parts of a decision_type.
  static final int CATEGORICAL = 1;
  static final int MISSING_GOES_LEFT = 2;
  private static final int MISSING_IS_NAN = 8;

  private final Model model;
  private final StringBuilder text = new StringBuilder();

  LightGbmWriter(Model model) {
    this.model = model;
  }

  static List<String> safeNames(List<String> names) {
    // A name that is safe as it stands is never taken by one that had to change.
    Set<String> reserved = new HashSet<>(names);
    Set<String> used = new HashSet<>();
    List<String> safe = new ArrayList<>();
    for (String name : names) {
      String candidate = name.isEmpty() ? "_" : UNSAFE.matcher(name).replaceAll("_");
      while ((!candidate.equals(name) && reserved.contains(candidate)) || !used.add(candidate)) {
        candidate += "_" + safe.size();
      }
      safe.add(candidate);
    }
    return safe;
  }

  String write(List<String> names) {
    int outputs = model.options.outputs();
    text.append("tree\n");
    line("version", "v4");
    line("num_class", outputs);
    line("num_tree_per_iteration", outputs);
    line("label_index", 0);
    line("max_feature_idx", names.size() - 1);
    line(
        "objective",
        switch (model.options.objective) {
          case REGRESSION -> "regression";
          case BINARY -> "binary sigmoid:1";
          case MULTICLASS -> "multiclass num_class:" + outputs;
        });
    list("feature_names", names.stream());
    list("feature_infos", IntStream.range(0, names.size()).mapToObj(this::info));
    for (int tree = 0; tree < model.trees.length; tree++) {
      text.append('\n');
      line("Tree", tree);
      writeTree(model.trees[tree]);
    }
    return text.append("\nend of trees\n").toString();
  }

  private void writeTree(Tree tree) {
    List<String> thresholds = new ArrayList<>();
    List<Integer> boundaries = new ArrayList<>(List.of(0));
    List<String> words = new ArrayList<>();
    for (Rule rule : tree.rules) {
      if (rule.isCategorical()) {
        thresholds.add(Integer.toString(boundaries.size() - 1));
        Arrays.stream(bitset(rule.leftLevels)).forEach(w -> words.add(Integer.toUnsignedString(w)));
        boundaries.add(words.size());
      } else {
        thresholds.add(number(model.binning.bins(rule.feature).bounds()[rule.lastLeft]));
      }
    }
    line("num_leaves", tree.leaves());
    line("num_cat", boundaries.size() - 1);
    list("split_feature", Arrays.stream(tree.rules).map(rule -> rule.feature));
    numbers("split_gain", tree.gains);
    list("threshold", thresholds.stream());
    list("decision_type", Arrays.stream(tree.rules).map(LightGbmWriter::decisionType));
    list("left_child", Arrays.stream(tree.left).boxed());
    list("right_child", Arrays.stream(tree.right).boxed());
    numbers("leaf_value", tree.leafValues);
    numbers("leaf_weight", tree.leafWeights);
    list("leaf_count", Arrays.stream(tree.leafRows).boxed());
    numbers("internal_value", tree.nodeValues);
    numbers("internal_weight", tree.nodeWeights);
    list("internal_count", Arrays.stream(tree.nodeRows).boxed());
    if (!words.isEmpty()) {
      list("cat_boundaries", boundaries.stream());
      list("cat_threshold", words.stream());
    }
    line("shrinkage", number(model.options.learningRate));
  }

  private String info(int feature) {
    Bins bins = model.binning.bins(feature);
    if (bins.isCategorical()) {
      return IntStream.range(-1, bins.levels().size())
          .mapToObj(String::valueOf)
          .collect(joining(":"));
    }
    double[] bounds = bins.bounds();
    return bounds.length == 1
        ? "none"
        : "[" + number(bounds[0]) + ":" + number(bounds[bounds.length - 2]) + "]";
  }

  private static int decisionType(Rule rule) {
    return MISSING_IS_NAN
        + (rule.isCategorical() ? CATEGORICAL : 0)
        + (rule.missingLeft ? MISSING_GOES_LEFT : 0);
  }

  private static int[] bitset(int[] ascending) {
    int[] words = new int[ascending[ascending.length - 1] / Integer.SIZE + 1];
    for (int bit : ascending) {
      words[bit / Integer.SIZE] |= 1 << bit;
    }
    return words;
  }

  private static String number(double value) {
    return value == Double.POSITIVE_INFINITY ? "inf" : FeatureRow.levelOf(value);
  }

  private void numbers(String key, double[] values) {
    list(key, Arrays.stream(values).mapToObj(LightGbmWriter::number));
  }

  private void list(String key, Stream<?> values) {
    line(key, values.map(String::valueOf).collect(joining(" ")));
  }

  private void line(String key, Object value) {
    text.append(key).append('=').append(value).append('\n');
  }
}
