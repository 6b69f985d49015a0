package io.quern.jobs.outline.rewrite;

import io.quern.core.subgraph.Signature.Slot;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.search.DottedNames;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Names the inputs of a layer's function for what they are in every layer. */
final class InputNames {
  private static final Pattern INDEXED = Pattern.compile("[\\w.]*\\.\\d+\\.[\\w.]+");

  private InputNames() {}

  /**
   * A tensor that all layers share keeps its name. A weight is named by its path within the layer,
   * or else by the module that reads it.
   *
   * @param module that of the first window
   */
  static String of(ModelOutline found, int[] starts, Slot slot, String module) {
    List<String> tensors =
        Arrays.stream(starts).mapToObj(at -> Ports.read(found, at, slot)).toList();
    String first = tensors.get(0);
    if (tensors.stream().allMatch(first::equals)) {
      return first;
    }
    boolean indexed = tensors.stream().allMatch(INDEXED.asMatchPredicate());
    if (!found.scope(starts[0]).isConstant(first)) {
      return StringUtils.defaultIfEmpty(indexed ? DottedNames.common(tensors) : "", "input");
    }
    String within = indexed ? DottedNames.commonEnd(tensors) : "";
    if (!within.isEmpty()) {
      return within;
    }
    String reader = found.outline().schedule().module(starts[0] + slot.offset());
    return reader.startsWith(module + ".")
        ? reader.substring(module.length() + 1) + ".weight"
        : "weight";
  }
}
