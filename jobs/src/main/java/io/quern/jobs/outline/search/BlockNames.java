package io.quern.jobs.outline.search;

import static java.util.Comparator.comparing;

import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Schedule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Distinct identifiers that say what each match is: its most telling op types and its length, as in
 * {@code MatMul_Softmax_Erf_89}, or {@code MatMul_Softmax_Erf_89_x3} for three of those in a row. A
 * layer is named after its module where the graph names that, as in {@code encoder.layer}.
 */
public final class BlockNames {
  private static final int TYPES_IN_NAME = 3;
  private static final int LONGEST_TYPE = 32;

  /** A block is named as a run of another if that fills this much of it; the rest is glue. */
  private static final double RUN_SHARE = 0.8;

  private final Outline outline;
  private final String[] types;
  private final Map<String, Integer> frequencies = new HashMap<>();
  private final String[] names;

  // For a run: the block that it repeats, and how often. Otherwise itself, and 1.
  private final int[] units;
  private final int[] repeats;

  // By match.
  private final List<Map<Integer, String>> windowModules = new ArrayList<>();
  private final BitSet layers = new BitSet();

  /**
   * @param ofLayers whether the outermost matches are layers
   */
  BlockNames(Outline outline, boolean ofLayers) {
    this.outline = outline;
    Schedule schedule = outline.schedule();
    Map<String, String> typeOfKind = new HashMap<>();
    types = new String[schedule.size()];
    for (int position = 0; position < types.length; position++) {
      types[position] = typeOfKind.computeIfAbsent(schedule.kind(position), BlockNames::opType);
      frequencies.merge(types[position], 1, Integer::sum);
    }
    int count = outline.matches().size();
    names = new String[count];
    units = new int[count];
    repeats = new int[count];
    for (Match match : outline.matches()) {
      Map<Integer, String> modules = new LinkedHashMap<>();
      for (int start : match.starts()) {
        modules.put(start, Modules.of(schedule, start, match.length()));
      }
      windowModules.add(modules);
    }
    if (ofLayers) {
      outline.topLevel().stream()
          .filter(Outline.Step::isCall)
          .forEach(call -> layers.set(call.match()));
    }
    Set<String> taken = new HashSet<>();
    Map<String, Integer> uses = new HashMap<>();
    for (int match : innerFirst(outline)) {
      String name = findRun(match) ? names[units[match]] + "_x" + repeats[match] : describe(match);
      if (isLayer(match) && !module(match).isEmpty()) {
        name = isListed(match) ? module(match) : module(match) + "." + name;
      }
      // A module's own name may end in _v2.
      do {
        int use = uses.merge(name, 1, Integer::sum);
        names[match] = use == 1 ? name : name + "_v" + use;
      } while (!taken.add(names[match]));
    }
  }

  /** The matches in an order that puts each after those that it calls. */
  public static List<Integer> innerFirst(Outline outline) {
    return IntStream.range(0, outline.matches().size())
        .boxed()
        .sorted(comparing(match -> outline.matches().get(match).length()))
        .toList();
  }

  public String name(int match) {
    return names[match];
  }

  public boolean isLayer(int match) {
    return layers.get(match);
  }

  /** The module of the window at {@code start}, or "". */
  public String windowModule(int match, int start) {
    return windowModules.get(match).getOrDefault(start, "");
  }

  /** What the modules of all windows have in common, or "". */
  String module(int match) {
    return DottedNames.common(windowModules.get(match).values().stream().distinct().toList());
  }

  /** A name for the call that stands for the window at {@code start}. Two branches may share it. */
  public String callName(int match, int start) {
    return isLayer(match) && isModule(match)
        ? windowModule(match, start)
        : name(match) + "_at_" + start;
  }

  /** Whether the match is little more than several windows of another. */
  boolean isRun(int match) {
    return repeats[match] > 1;
  }

  /** How many ops of each type one window holds, in order of first appearance. */
  Map<String, Integer> opTypes(int match) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    positions(match).forEach(position -> counts.merge(types[position], 1, Integer::sum));
    return counts;
  }

  /** A kind without its attributes. */
  static String opType(String kind) {
    return StringUtils.substringBefore(kind, '|');
  }

  /** Whether the windows are modules of their own, and not merely parts of one. */
  private boolean isModule(int match) {
    Collection<String> modules = windowModules.get(match).values();
    return !modules.contains("") && !modules.stream().allMatch(modules.iterator().next()::equals);
  }

  /** Whether they are items of one list too, so that what they share is more than a parent. */
  private boolean isListed(int match) {
    return isModule(match) && DottedNames.differOnlyInNumbers(windowModules.get(match).values());
  }

  private boolean findRun(int match) {
    units[match] = match;
    repeats[match] = 1;
    if (isLayer(match)) {
      return false;
    }
    Map<Integer, Integer> held = new LinkedHashMap<>();
    for (Outline.Step step : outline.body(match)) {
      if (step.isCall()) {
        held.merge(units[step.match()], repeats[step.match()], Integer::sum);
      }
    }
    held.forEach(
        (unit, times) -> {
          if (times > 1 && (double) times * length(unit) >= RUN_SHARE * length(match)) {
            units[match] = unit;
            repeats[match] = times;
          }
        });
    return isRun(match);
  }

  /** The most valuable type, then those rarest in the graph, in the order that they run. */
  private String describe(int match) {
    Set<String> present = opTypes(match).keySet();
    Set<String> telling = new HashSet<>();
    positions(match)
        .boxed()
        .max(
            comparing((Integer position) -> outline.schedule().value(position))
                .thenComparing(position -> -frequency(types[position])))
        .ifPresent(position -> telling.add(types[position]));
    for (String type : present.stream().sorted(comparing(this::frequency)).toList()) {
      if (telling.size() < TYPES_IN_NAME) {
        telling.add(type);
      }
    }
    return present.stream()
        .filter(telling::contains)
        .map(BlockNames::identifier)
        .collect(Collectors.joining("_", "", "_" + length(match)));
  }

  private static String identifier(String type) {
    String plain = type.substring(type.lastIndexOf(':') + 1).replaceAll("[^A-Za-z0-9]", "");
    return StringUtils.left(plain.matches("[A-Za-z].*") ? plain : "Op" + plain, LONGEST_TYPE);
  }

  private int frequency(String type) {
    return frequencies.getOrDefault(type, 0);
  }

  private IntStream positions(int match) {
    Match found = outline.matches().get(match);
    int start = found.starts()[0];
    return IntStream.range(start, start + found.length());
  }

  private int length(int match) {
    return outline.matches().get(match).length();
  }
}
