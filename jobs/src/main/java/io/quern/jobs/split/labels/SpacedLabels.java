package io.quern.jobs.split.labels;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Tells labels that are joined by spaces from classes whose names have several words. */
final class SpacedLabels {
  private SpacedLabels() {}

  /** The first class that looks like several labels, if the classes as a whole do. */
  static Optional<String> find(List<String> classes) {
    List<List<String>> wordsOfClass =
        classes.stream().map(name -> List.of(StringUtils.split(name))).toList();
    List<List<String>> joined = wordsOfClass.stream().filter(words -> words.size() > 1).toList();
    Set<String> words = joined.stream().flatMap(List::stream).collect(Collectors.toSet());
    long lengths = wordsOfClass.stream().map(List::size).distinct().count();
    boolean codes =
        lengths > 1 && words.stream().allMatch(word -> StringUtils.containsAny(word, "0123456789"));
    boolean standAlone = joined.size() > 1 && Set.copyOf(classes).containsAll(words);
    // Names such as "red shirt" are combinations too, but all of one length.
    boolean combinations = lengths > 2 && classes.size() >= 2 * words.size();
    return joined.stream()
        .findFirst()
        .filter(any -> codes || standAlone || combinations)
        .map(first -> String.join(" ", first));
  }
}
