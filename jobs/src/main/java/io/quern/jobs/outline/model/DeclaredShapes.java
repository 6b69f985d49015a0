package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto.Dimension;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the tensors whose declared shape says more than a runtime could infer. onnxruntime decides
 * its fusions by such shapes, and reads none from inside a function.
 */
final class DeclaredShapes {
  /** The ops whose output shape follows from the values of an input. */
  private static final Set<String> SHAPED_BY_VALUES =
      Set.of(
          "ConstantOfShape",
          "Expand",
          "Pad",
          "Range",
          "Reshape",
          "Resize",
          "Slice",
          "Split",
          "Tile");

  private final Scope scope;
  private final Map<String, List<Dimension>> shapes = new HashMap<>();

  /** How many tensors are declared with each named dimension. */
  private final Map<String, Integer> mentions = new HashMap<>();

  /** The named dimensions of each tensor. One that declares no shape has those of an input. */
  private final Map<String, Set<String>> names = new HashMap<>();

  private DeclaredShapes(Scope scope) {
    this.scope = scope;
    GraphProto graph = scope.graph();
    for (List<ValueInfoProto> values :
        List.of(graph.getInputList(), graph.getValueInfoList(), graph.getOutputList())) {
      values.forEach(this::declare);
    }
  }

  /** Those from which inference gives the shapes of the others back. */
  static Set<String> essential(Scope scope) {
    Set<String> essential = new HashSet<>();
    if (scope.graph().getValueInfoCount() > 0) {
      DeclaredShapes declared = new DeclaredShapes(scope);
      scope.graph().getNodeList().forEach(node -> declared.follow(node, essential));
    }
    return essential;
  }

  private void declare(ValueInfoProto value) {
    List<Dimension> shape = value.getType().getTensorType().getShape().getDimList();
    if (!shape.isEmpty() && shapes.putIfAbsent(value.getName(), shape) == null) {
      Set<String> own =
          shape.stream()
              .map(Dimension::getDimParam)
              .filter(name -> !name.isEmpty())
              .collect(Collectors.toSet());
      names.put(value.getName(), own);
      own.forEach(name -> mentions.merge(name, 1, Integer::sum));
    }
  }

  private void follow(NodeProto node, Set<String> essential) {
    Set<String> given = new HashSet<>();
    node.getInputList().forEach(input -> given.addAll(names(input)));
    for (String output : node.getOutputList()) {
      List<Dimension> shape = shapes.get(output);
      if (shape == null) {
        names.put(output, isShapedAtRunTime(node) ? Set.of() : inherited(node));
      } else if (names(output).stream().anyMatch(name -> !given.contains(name) && isShared(name))
          || (isShapedAtRunTime(node) && tellsAnything(shape, given))) {
        essential.add(output);
      }
    }
  }

  private Set<String> inherited(NodeProto node) {
    return node.getInputList().stream()
        .map(this::names)
        .filter(own -> !own.isEmpty())
        .findFirst()
        .orElse(Set.of());
  }

  private boolean isShapedAtRunTime(NodeProto node) {
    return SHAPED_BY_VALUES.contains(node.getOpType())
        && node.getInputList().stream()
            .skip(node.getInputCount() > 1 ? 1 : 0)
            .anyMatch(input -> !input.isEmpty() && !scope.isConstant(input));
  }

  /** Where all sizes are fixed, the runtime folds the shape arithmetic by itself. */
  private boolean tellsAnything(List<Dimension> shape, Set<String> given) {
    return shape.stream().anyMatch(size -> size.hasDimValue() || isShared(size.getDimParam()))
        && !(given.isEmpty() && shape.stream().allMatch(Dimension::hasDimValue));
  }

  /** A name that one tensor alone has says nothing. */
  private boolean isShared(String name) {
    return mentions.getOrDefault(name, 0) > 1;
  }

  private Set<String> names(String tensor) {
    return names.getOrDefault(tensor, Set.of());
  }
}
