package io.quern.core.subgraph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Isomorphism, validity and cost, straight from their definitions. */
final class PlainRules {
  private PlainRules() {}

  /** Equal for two windows just when they are isomorphic. */
  static List<String> form(List<Op> ops, int start, int length) {
    Map<String, String> aliases = new HashMap<>();
    List<String> form = new ArrayList<>();
    for (Op op : ops.subList(start, start + length)) {
      form.add(op.kind());
      for (int slot = 0; slot < op.inputs().size(); slot++) {
        String name = op.inputs().get(slot);
        if (!name.isEmpty()) {
          form.add(slot + " reads " + aliases.computeIfAbsent(name, unused -> "in" + form.size()));
        }
      }
      for (int slot = 0; slot < op.outputs().size(); slot++) {
        String name = op.outputs().get(slot);
        aliases.put(name, "made" + form.size());
        boolean escapes =
            op.exported().contains(name)
                || ops.stream()
                    .skip(start + length)
                    .anyMatch(later -> later.inputs().contains(name));
        form.add(slot + " escapes " + escapes);
      }
    }
    return form;
  }

  static boolean valid(List<Op> ops, List<Match> matches) {
    for (int one = 0; one < matches.size(); one++) {
      if (!validAlone(ops, matches.get(one))) {
        return false;
      }
      for (int other = 0; other < matches.size(); other++) {
        Match outer = matches.get(one);
        Match inner = matches.get(other);
        if (one != other && outer.length >= inner.length && !nests(outer, inner)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean validAlone(List<Op> ops, Match match) {
    int free = 0;
    for (int start : match.starts) {
      if (start < free
          || start + match.length > ops.size()
          || !form(ops, start, match.length).equals(form(ops, match.starts[0], match.length))) {
        return false;
      }
      free = start + match.length;
    }
    return match.length >= 1 && match.count() >= 2;
  }

  /** Whether every outer window meets the inner ones at the same offsets, and holds those whole. */
  static boolean nests(Match outer, Match inner) {
    List<List<Integer>> met = new ArrayList<>();
    for (int start : outer.starts) {
      met.add(
          Arrays.stream(inner.starts)
              .map(other -> other - start)
              .filter(offset -> offset > -inner.length && offset < outer.length)
              .boxed()
              .toList());
    }
    return met.stream().distinct().count() == 1
        && met.get(0).stream()
            .allMatch(
                offset ->
                    inner.length < outer.length
                        && offset >= 0
                        && offset + inner.length <= outer.length);
  }

  static double left(List<Op> ops, List<Match> matches, double callCost) {
    double left = cost(ops, matches, 0, ops.size(), callCost);
    for (Match match : matches) {
      left += cost(ops, matches, match.starts[0], match.length, callCost);
    }
    return left;
  }

  private static double cost(
      List<Op> ops, List<Match> matches, int start, int length, double callCost) {
    double cost = 0;
    for (int at = start; at < start + length; ) {
      int longest = 0;
      for (Match match : matches) {
        if (match.length < length && Arrays.binarySearch(match.starts, at) >= 0) {
          longest = Math.max(longest, match.length);
        }
      }
      cost += longest > 0 ? callCost : ops.get(at).value();
      at += Math.max(1, longest);
    }
    return cost;
  }
}
