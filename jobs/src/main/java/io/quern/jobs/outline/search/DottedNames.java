package io.quern.jobs.outline.search;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** What dotted paths, such as those of modules and weights, have in common. */
public final class DottedNames {
  private DottedNames() {}

  /**
   * The paths without the numbers that tell them apart: {@code encoder.layer} for {@code
   * encoder.layer.0} and {@code encoder.layer.1}. It ends where they differ in more than numbers.
   */
  public static String common(List<String> paths) {
    List<List<String>> split = split(paths);
    int shortest = split.stream().mapToInt(List::size).min().orElse(0);
    List<String> kept = new ArrayList<>();
    for (int depth = 0; depth < shortest; depth++) {
      int at = depth;
      List<String> names = split.stream().map(path -> path.get(at)).distinct().toList();
      if (names.size() > 1) {
        names = names.stream().map(DottedNames::withoutNumbers).distinct().toList();
      }
      if (names.size() > 1) {
        break;
      } else if (!names.get(0).isEmpty()) {
        kept.add(names.get(0));
      }
    }
    return String.join(".", kept);
  }

  /** The names that all the paths end in. */
  public static String commonEnd(List<String> paths) {
    List<List<String>> split = split(paths);
    List<String> end = split.get(0);
    for (List<String> path : split) {
      while (end.size() > path.size()
          || !end.equals(path.subList(path.size() - end.size(), path.size()))) {
        end = end.subList(1, end.size());
      }
    }
    return String.join(".", end);
  }

  static boolean differOnlyInNumbers(Collection<String> paths) {
    return paths.stream().map(DottedNames::withoutNumbers).distinct().count() == 1;
  }

  private static String withoutNumbers(String name) {
    return name.replaceAll("_?\\d+", "");
  }

  private static List<List<String>> split(List<String> paths) {
    return paths.stream().map(path -> List.of(path.split("\\.", -1))).toList();
  }
}
