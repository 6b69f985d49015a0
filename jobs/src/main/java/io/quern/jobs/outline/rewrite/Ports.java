package io.quern.jobs.outline.rewrite;

import static java.util.Comparator.comparingInt;

import ai.onnx.proto.OnnxMl.TensorProto;
import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Signature;
import io.quern.core.subgraph.Signature.Slot;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.OnnxGraphs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What the function of a match takes and gives. A small constant that is the same in every window
 * is no input but part of the body, where compilers need axes and shapes to be.
 *
 * @param inputs for each input, the slots that read it
 * @param outputs what is needed after a window
 * @param shapes further outputs, which nothing reads: they let the graph go on declaring their
 *     shapes
 */
public record Ports(
    List<List<Slot>> inputs, List<Fixed> constants, List<Slot> outputs, List<Slot> shapes) {
  /** The pads of a tensor of five dimensions. */
  private static final int MOST_ELEMENTS = 10;

  /** Before this opset a Constant node could hold only floats. */
  private static final int FIRST_OPSET_WITH_ANY_CONSTANT = 9;

  /** A constant that the body holds, and the slots that read it. */
  public record Fixed(TensorProto value, List<Slot> readers) {}

  public static Ports of(ModelOutline found, int match) {
    Signature signature = Signature.of(found.outline(), match);
    int[] starts = found.outline().matches().get(match).starts();
    boolean holdsConstants =
        OnnxGraphs.defaultOpset(found.model()) >= FIRST_OPSET_WITH_ANY_CONSTANT;
    List<List<Slot>> inputs = new ArrayList<>();
    List<Fixed> constants = new ArrayList<>();
    for (List<Slot> readers : signature.inputs()) {
      Optional<TensorProto> value = smallValue(found, starts[0], readers.get(0));
      if (holdsConstants
          && value.isPresent()
          && Arrays.stream(starts)
              .allMatch(at -> smallValue(found, at, readers.get(0)).equals(value))) {
        constants.add(new Fixed(value.get(), readers));
      } else {
        inputs.add(readers);
      }
    }
    return new Ports(inputs, constants, signature.outputs(), List.of());
  }

  /** The same, giving back too the tensors whose shapes would otherwise be lost. */
  Ports keepingShapes(ModelOutline found, int index) {
    Match match = found.outline().matches().get(index);
    Set<Slot> kept = new TreeSet<>(comparingInt(Slot::offset).thenComparingInt(Slot::index));
    for (int start : match.starts()) {
      Set<String> essential = found.scope(start).essentialShapes();
      for (int offset = 0; offset < match.length() && !essential.isEmpty(); offset++) {
        List<String> made = found.node(start + offset).getOutputList();
        for (int slot = 0; slot < made.size(); slot++) {
          if (!made.get(slot).isEmpty() && essential.contains(made.get(slot))) {
            kept.add(new Slot(offset, slot));
          }
        }
      }
    }
    outputs.forEach(kept::remove);
    return new Ports(inputs, constants, outputs, List.copyOf(kept));
  }

  /** The tensor that a slot reads in the window at {@code start}. */
  static String read(ModelOutline found, int start, Slot slot) {
    return found.inputs(start + slot.offset()).get(slot.index());
  }

  private static Optional<TensorProto> smallValue(ModelOutline found, int start, Slot slot) {
    return found
        .scope(start)
        .value(read(found, start, slot))
        .filter(tensor -> tensor.getDataLocation() != TensorProto.DataLocation.EXTERNAL)
        .filter(tensor -> elements(tensor) <= MOST_ELEMENTS)
        .map(
            tensor -> tensor.toBuilder().clearName().clearDocString().clearMetadataProps().build());
  }

  private static double elements(TensorProto tensor) {
    return tensor.getDimsList().stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
  }
}
