package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a match takes from outside, in order of first use, and what any of its windows must give
 * back, in the order made.
 *
 * @param inputs for each input, the slots that read it: those that read one tensor in every window
 */
public record Signature(List<List<Slot>> inputs, List<Slot> outputs) {
  /** An input or output slot of the op that is {@code offset} ops into a window. */
  public record Slot(int offset, int index) {}

  /** Takes time linear in the match's windows. */
  public static Signature of(Outline outline, int index) {
    Match match = outline.matches().get(index);
    // One isomorphic window speaks for all.
    int count = outline.likeness == Validator.Likeness.ISOMORPHIC ? 1 : match.count();
    return of(outline.schedule().wiring, Arrays.copyOf(match.starts, count), match.length);
  }

  static Signature of(Wiring wiring, int[] starts, int length) {
    Map<IntArrayList, List<Slot>> inputs = new LinkedHashMap<>();
    List<Slot> outputs = new ArrayList<>();
    int first = wiring.first(starts[0]);
    for (int touch = first; touch < wiring.first(starts[0] + length); touch++) {
      Slot slot = new Slot(wiring.op(touch) - starts[0], wiring.slot(touch));
      if (wiring.isWrite(touch)) {
        boolean escapes = false;
        for (int start : starts) {
          escapes |= wiring.escapes(wiring.first(start) + touch - first, start + length);
        }
        if (escapes) {
          outputs.add(slot);
        }
      } else if (wiring.producer(touch) < starts[0]) {
        IntArrayList tensors = new IntArrayList(starts.length);
        for (int start : starts) {
          tensors.add(wiring.tensor(wiring.first(start) + touch - first));
        }
        inputs.computeIfAbsent(tensors, unused -> new ArrayList<>(1)).add(slot);
      }
    }
    return new Signature(List.copyOf(inputs.values()), outputs);
  }
}
