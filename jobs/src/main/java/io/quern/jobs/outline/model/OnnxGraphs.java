package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Helpers for graphs, and for the bodies that If, Loop and Scan nodes hold. */
public final class OnnxGraphs {
  private OnnxGraphs() {}

  static List<String> initializerNames(GraphProto graph) {
    List<String> names = new ArrayList<>();
    graph.getInitializerList().forEach(tensor -> names.add(tensor.getName()));
    graph.getSparseInitializerList().forEach(tensor -> names.add(tensor.getValues().getName()));
    return names;
  }

  /** The tensors that exist before any node runs. */
  public static List<String> givenNames(GraphProto graph) {
    List<String> names = new ArrayList<>();
    graph.getInputList().forEach(input -> names.add(input.getName()));
    names.addAll(initializerNames(graph));
    return names;
  }

  /** The default domain has two spellings. */
  public static String domain(String spelled) {
    return spelled.equals("ai.onnx") ? "" : spelled;
  }

  /** The version of the default domain. Before IR version 3 it was 1 by implication. */
  public static long defaultOpset(ModelProto model) {
    return model.getOpsetImportList().stream()
        .filter(imported -> domain(imported.getDomain()).isEmpty())
        .mapToLong(OperatorSetIdProto::getVersion)
        .max()
        .orElse(1);
  }

  public static boolean isConstantNode(NodeProto node) {
    return node.getOpType().equals("Constant")
        && domain(node.getDomain()).isEmpty()
        && node.getAttributeCount() == 1
        && node.getOutputCount() == 1;
  }

  /** From IR version 4 on, a listed initializer is an input that callers may override. */
  public static void unlistInitializers(GraphProto.Builder graph) {
    Set<String> initializers = new HashSet<>(initializerNames(graph.build()));
    List<ValueInfoProto> inputs =
        graph.getInputList().stream()
            .filter(input -> !initializers.contains(input.getName()))
            .toList();
    graph.clearInput().addAllInput(inputs);
  }

  public static List<GraphProto> bodies(AttributeProto attribute) {
    if (!attribute.hasG()) {
      return attribute.getGraphsList();
    }
    List<GraphProto> bodies = new ArrayList<>(List.of(attribute.getG()));
    bodies.addAll(attribute.getGraphsList());
    return bodies;
  }

  public static List<GraphProto> bodies(NodeProto node) {
    return node.getAttributeList().stream()
        .flatMap(attribute -> bodies(attribute).stream())
        .toList();
  }

  /** The number of nodes in a graph and in all its bodies. */
  public static long nodeCount(GraphProto graph) {
    return graph.getNodeCount()
        + graph.getNodeList().stream()
            .flatMap(node -> bodies(node).stream())
            .mapToLong(OnnxGraphs::nodeCount)
            .sum();
  }

  /** Visits a node, and those in its bodies at every depth. */
  public static void forAllNodes(NodeProto node, Consumer<NodeProto> visit) {
    visit.accept(node);
    bodies(node).forEach(body -> body.getNodeList().forEach(inner -> forAllNodes(inner, visit)));
  }

  /** Adds the tensors that a node makes, and all that its bodies define. */
  public static void collectDefined(NodeProto node, Set<String> names) {
    forAllNodes(
        node,
        any -> {
          names.addAll(any.getOutputList());
          bodies(any).forEach(body -> names.addAll(givenNames(body)));
        });
  }

  /** Adds the tensors that a node reads, and all that its bodies read or give. */
  public static void collectRead(NodeProto node, Set<String> names) {
    forAllNodes(
        node,
        any -> {
          names.addAll(any.getInputList());
          bodies(any)
              .forEach(body -> body.getOutputList().forEach(out -> names.add(out.getName())));
        });
  }

  /** Renames outer tensors where a node's bodies read them. */
  public static void renameCaptured(NodeProto.Builder node, Map<String, String> renamed) {
    for (AttributeProto.Builder attribute : node.getAttributeBuilderList()) {
      forBodies(attribute, body -> renameCaptured(body, new HashMap<>(renamed)));
    }
  }

  private static void renameCaptured(GraphProto.Builder body, Map<String, String> visible) {
    givenNames(body.build()).forEach(visible::remove);
    for (NodeProto.Builder node : body.getNodeBuilderList()) {
      for (int slot = 0; slot < node.getInputCount(); slot++) {
        node.setInput(slot, visible.getOrDefault(node.getInput(slot), node.getInput(slot)));
      }
      renameCaptured(node, visible);
      node.getOutputList().forEach(visible::remove);
    }
    for (List<ValueInfoProto.Builder> values : declaredValues(body)) {
      values.forEach(
          value -> value.setName(visible.getOrDefault(value.getName(), value.getName())));
    }
  }

  /** Visits the bodies that a node holds directly. */
  public static void forBodies(
      AttributeProto.Builder attribute, Consumer<GraphProto.Builder> edit) {
    if (attribute.hasG()) {
      edit.accept(attribute.getGBuilder());
    }
    attribute.getGraphsBuilderList().forEach(edit);
  }

  /** Visits the bodies that a node holds, at every depth. */
  public static void forAllBodies(NodeProto.Builder node, Consumer<GraphProto.Builder> edit) {
    for (AttributeProto.Builder attribute : node.getAttributeBuilderList()) {
      forBodies(
          attribute,
          body -> {
            edit.accept(body);
            body.getNodeBuilderList().forEach(inner -> forAllBodies(inner, edit));
          });
    }
  }

  /**
   * Makes a body's symbolic dimensions unknown. Exporters name them after the node, and a body that
   * serves several windows must not claim that their sizes are equal.
   */
  public static void forgetDimensionNames(GraphProto.Builder body) {
    for (List<ValueInfoProto.Builder> values : declaredValues(body)) {
      for (ValueInfoProto.Builder value : values) {
        if (value.getType().getTensorType().hasShape()) {
          value
              .getTypeBuilder()
              .getTensorTypeBuilder()
              .getShapeBuilder()
              .getDimBuilderList()
              .forEach(TensorShapeProto.Dimension.Builder::clearDimParam);
        }
      }
    }
  }

  static List<List<ValueInfoProto.Builder>> declaredValues(GraphProto.Builder body) {
    return List.of(
        body.getInputBuilderList(), body.getOutputBuilderList(), body.getValueInfoBuilderList());
  }
}
