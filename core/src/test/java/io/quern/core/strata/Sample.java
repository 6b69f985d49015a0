package io.quern.core.strata;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Made-up groups, kept as plain lists of examples so that tests can count for themselves. */
final class Sample {
  final int labelCount;
  final List<List<int[]>> examples = new ArrayList<>();

  Sample(int labelCount) {
    this.labelCount = labelCount;
  }

  /** Label {@code n} is on about one example in {@code 2 + n * n / 2}. */
  static Sample random(long seed, int groupCount, int maxSize, int labelCount) {
    Random random = new Random(seed);
    Sample sample = new Sample(labelCount);
    for (int group = 0; group < groupCount; group++) {
      List<int[]> examples = new ArrayList<>();
      for (int left = 1 + random.nextInt(1 + random.nextInt(maxSize)); left > 0; left--) {
        examples.add(
            IntStream.range(0, labelCount)
                .filter(n -> random.nextInt(2 + n * n / 2) == 0)
                .toArray());
      }
      sample.examples.add(examples);
    }
    return sample;
  }

  Sample add(int groups, int size, int... labels) {
    for (int group = 0; group < groups; group++) {
      examples.add(IntStream.range(0, size).mapToObj(example -> labels).toList());
    }
    return this;
  }

  Groups groups() {
    Groups.Builder builder = Groups.builder(labelCount);
    for (List<int[]> group : examples) {
      group.forEach(labels -> builder.addExamples(1, labels));
      builder.endGroup();
    }
    return builder.build();
  }

  long[] sizes(int[] folds, int foldCount) {
    long[] sizes = new long[foldCount];
    for (int group = 0; group < folds.length; group++) {
      sizes[folds[group]] += examples.get(group).size();
    }
    return sizes;
  }

  /** Counts by fold of each label, or with {@code order} 2 of each label pair. */
  Map<List<Integer>, long[]> counts(int[] folds, int foldCount, int order) {
    Map<List<Integer>, long[]> counts = new HashMap<>();
    for (int group = 0; group < folds.length; group++) {
      for (int[] labels : examples.get(group)) {
        for (int first : labels) {
          for (int second : labels) {
            if (order == 1 ? first == second : first < second) {
              counts
                  .computeIfAbsent(List.of(first, second), key -> new long[foldCount])[
                  folds[group]]++;
            }
          }
        }
      }
    }
    return counts;
  }

  long[] labelCounts(int[] folds, int foldCount, int label) {
    return counts(folds, foldCount, 1).get(List.of(label, label));
  }

  double deviation(int[] folds, double[] shares, int order) {
    double sum = 0;
    for (long[] counts : counts(folds, shares.length, order).values()) {
      long total = Arrays.stream(counts).sum();
      for (int fold = 0; fold < shares.length; fold++) {
        sum += Math.abs(counts[fold] / (shares[fold] * total) - 1) / shares.length;
      }
    }
    return sum;
  }
}
