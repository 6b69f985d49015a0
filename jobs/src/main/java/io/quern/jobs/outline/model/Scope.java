package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The main graph or a body. A body sees the tensors of the scopes around it. */
public final class Scope {
  /** Up to this IR version every initializer had to be listed as an input too. */
  public static final int LAST_IR_LISTING_INITIALIZERS = 3;

  private final GraphProto graph;
  private final @Nullable Scope outer;
  private final String path;
  private final Map<Integer, List<Scope>> bodiesByNode = new HashMap<>();

  /** The tensors that exist before any node of this graph runs, and what depends on them alone. */
  private final Set<String> constants;

  /** The values that nobody can override. */
  private final Map<String, TensorProto> values = new HashMap<>();

  /** The names that hide those of outer scopes. */
  private final Set<String> own = new HashSet<>();

  private final Map<String, TypeProto> types = new HashMap<>();

  private final Set<String> essentialShapes;

  private Scope(ModelProto model, GraphProto graph, @Nullable Scope outer, String path) {
    this.graph = graph;
    this.outer = outer;
    this.path = path;
    constants = new HashSet<>(OnnxGraphs.initializerNames(graph));
    graph.getInputList().forEach(input -> own.add(input.getName()));
    Stream.concat(graph.getValueInfoList().stream(), graph.getOutputList().stream())
        .filter(ValueInfoProto::hasType)
        .forEach(value -> types.put(value.getName(), value.getType()));
    for (TensorProto tensor : graph.getInitializerList()) {
      boolean overridable =
          own.contains(tensor.getName()) && model.getIrVersion() > LAST_IR_LISTING_INITIALIZERS;
      if (!overridable && model.getTrainingInfoCount() == 0) {
        values.put(tensor.getName(), tensor);
      }
    }
    if (outer != null) {
      own.addAll(constants);
      graph.getNodeList().forEach(node -> own.addAll(node.getOutputList()));
    }
    for (int index = 0; index < graph.getNodeCount(); index++) {
      note(model, index);
    }
    essentialShapes = DeclaredShapes.essential(this);
  }

  public static Scope main(ModelProto model) {
    return new Scope(model, model.getGraph(), null, "");
  }

  public GraphProto graph() {
    return graph;
  }

  /** For a body, the nodes and attributes that lead to it: {@code If_7/then_branch}. Else "". */
  public String path() {
    return path;
  }

  /** The bodies that a node holds directly, in the order of {@link OnnxGraphs#forBodies}. */
  public List<Scope> bodies(int node) {
    return bodiesByNode.getOrDefault(node, List.of());
  }

  /** Whether a tensor is a weight, or is computed from weights and constants alone. */
  public boolean isConstant(String tensor) {
    return constants.contains(tensor)
        || (outer != null && !own.contains(tensor) && outer.isConstant(tensor));
  }

  /** The value of a fixed initializer, or of a Constant node. */
  public Optional<TensorProto> value(String tensor) {
    return Optional.ofNullable(values.get(tensor))
        .or(() -> outer == null || own.contains(tensor) ? Optional.empty() : outer.value(tensor));
  }

  /** What this graph itself declares of a tensor that one of its nodes makes. */
  public Optional<TypeProto> declaredType(String tensor) {
    return Optional.ofNullable(types.get(tensor));
  }

  /** The tensors made here whose declared shapes a runtime cannot infer. */
  public Set<String> essentialShapes() {
    return essentialShapes;
  }

  private void note(ModelProto model, int index) {
    NodeProto node = graph.getNode(index);
    List<Scope> bodies = new ArrayList<>();
    for (AttributeProto attribute : node.getAttributeList()) {
      for (GraphProto body : OnnxGraphs.bodies(attribute)) {
        String holder = node.getOpType() + "_" + index + "/" + attribute.getName();
        bodies.add(new Scope(model, body, this, path.isEmpty() ? holder : path + "/" + holder));
      }
    }
    if (!bodies.isEmpty()) {
      bodiesByNode.put(index, bodies);
    } else if (node.getInputList().stream().allMatch(name -> name.isEmpty() || isConstant(name))) {
      constants.addAll(node.getOutputList());
    }
    if (OnnxGraphs.isConstantNode(node)) {
      tensor(node.getAttribute(0)).ifPresent(value -> values.put(node.getOutput(0), value));
    }
  }

  /** A Constant node may spell its numbers without a tensor, as PyTorch's newer exporter does. */
  private static Optional<TensorProto> tensor(AttributeProto value) {
    TensorProto.Builder ints = TensorProto.newBuilder().setDataType(DataType.INT64_VALUE);
    TensorProto.Builder floats = TensorProto.newBuilder().setDataType(DataType.FLOAT_VALUE);
    return switch (value.getName()) {
      case "value" -> Optional.of(value.getT());
      case "value_int" -> Optional.of(ints.addInt64Data(value.getI()).build());
      case "value_ints" ->
          Optional.of(
              ints.addDims(value.getIntsCount()).addAllInt64Data(value.getIntsList()).build());
      case "value_float" -> Optional.of(floats.addFloatData(value.getF()).build());
      case "value_floats" ->
          Optional.of(
              floats
                  .addDims(value.getFloatsCount())
                  .addAllFloatData(value.getFloatsList())
                  .build());
      default -> Optional.empty();
    };
  }
}
