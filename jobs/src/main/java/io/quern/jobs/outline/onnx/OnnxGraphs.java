package io.quern.jobs.outline.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Helpers for graphs, and for the bodies that If, Loop and Scan nodes hold. */
final class OnnxGraphs {
  private OnnxGraphs() {}

  static List<String> initializerNames(GraphProto graph) {
    List<String> names = new ArrayList<>();
    graph.getInitializerList().forEach(tensor -> names.add(tensor.getName()));
    graph.getSparseInitializerList().forEach(tensor -> names.add(tensor.getValues().getName()));
    return names;
  }

  /** The tensors that exist before any node runs. */
  static List<String> givenNames(GraphProto graph) {
    List<String> names = new ArrayList<>();
    graph.getInputList().forEach(input -> names.add(input.getName()));
    names.addAll(initializerNames(graph));
    return names;
  }

  /** The default domain has two spellings. */
  static String domain(String spelled) {
    return spelled.equals("ai.onnx") ? "" : spelled;
  }

  /** Visits the bodies that a node holds directly. */
  static void forBodies(AttributeProto.Builder attribute, Consumer<GraphProto.Builder> edit) {
    if (attribute.hasG()) {
      edit.accept(attribute.getGBuilder());
    }
    attribute.getGraphsBuilderList().forEach(edit);
  }

  /** Visits the bodies that a node holds, at every depth. */
  static void forAllBodies(NodeProto.Builder node, Consumer<GraphProto.Builder> edit) {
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
  static void forgetDimensionNames(GraphProto.Builder body) {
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
