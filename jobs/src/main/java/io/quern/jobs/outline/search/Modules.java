package io.quern.jobs.outline.search;

import io.quern.core.subgraph.Schedule;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Finds the module that a stretch of ops stands for. */
final class Modules {
  /** Not all: a quantizer names the first op of a layer after the layer before. */
  private static final double LEAST_SHARE = 0.75;

  private Modules() {}

  /** The innermost module that holds the last named op, and most of the named ops' value; or "". */
  static String of(Schedule schedule, int start, int length) {
    List<Integer> named =
        IntStream.range(start, start + length)
            .filter(position -> !schedule.module(position).isEmpty())
            .boxed()
            .toList();
    if (named.isEmpty()) {
      return "";
    }
    double all = named.stream().mapToDouble(schedule::value).sum();
    List<String> path = List.of(schedule.module(named.get(named.size() - 1)).split("\\.", -1));
    for (int depth = path.size(); depth > 0; depth--) {
      String module = String.join(".", path.subList(0, depth));
      // What a number follows is a list of modules, and none itself.
      boolean isList = depth < path.size() && StringUtils.isNumeric(path.get(depth));
      if (!isList && valueWithin(module, schedule, named) >= LEAST_SHARE * all) {
        return module;
      }
    }
    return "";
  }

  private static double valueWithin(String module, Schedule schedule, List<Integer> positions) {
    double value = 0;
    for (int position : positions) {
      String own = schedule.module(position);
      if (own.startsWith(module)
          && (own.length() == module.length() || own.charAt(module.length()) == '.')) {
        value += schedule.value(position);
      }
    }
    return value;
  }
}
