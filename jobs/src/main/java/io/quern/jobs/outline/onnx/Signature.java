package io.quern.jobs.outline.onnx;

import io.quern.core.subgraph.Schedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a window takes from outside, in order of first use, and what is needed after it, in the
 * order made. The lists of isomorphic windows line up.
 */
record Signature(List<String> inputs, List<String> outputs) {
  /** Gives the signature of any window of one schedule, in time linear in the window. */
  static final class Finder {
    private final Schedule schedule;
    private final Map<String, Integer> lastUses = new HashMap<>();

    Finder(Schedule schedule) {
      this.schedule = schedule;
      for (int position = 0; position < schedule.size(); position++) {
        for (String input : schedule.inputs(position)) {
          lastUses.merge(input, position, Math::max);
        }
        schedule.exported(position).forEach(output -> lastUses.put(output, schedule.size()));
      }
      lastUses.remove("");
    }

    Signature of(int start, int length) {
      Set<String> inputs = new LinkedHashSet<>();
      List<String> outputs = new ArrayList<>();
      Set<String> inside = new HashSet<>(Set.of(""));
      for (int position = start; position < start + length; position++) {
        schedule.inputs(position).stream()
            .filter(name -> !inside.contains(name))
            .forEach(inputs::add);
        for (String output : schedule.outputs(position)) {
          inside.add(output);
          if (lastUses.getOrDefault(output, -1) >= start + length) {
            outputs.add(output);
          }
        }
      }
      return new Signature(List.copyOf(inputs), outputs);
    }
  }
}
