package io.quern.jobs.outline.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import io.quern.jobs.testing.Quern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Small ONNX models for tests. */
public final class Models {
  private Models() {}

  /** Inputs are separated by spaces. */
  public static NodeProto.Builder node(String type, String inputs, String output) {
    return NodeProto.newBuilder()
        .setOpType(type)
        .setName("to_" + output)
        .addAllInput(List.of(inputs.split(" ", -1)))
        .addOutput(output);
  }

  /** Three layers of MatMul, Add and Relu, from h0 to h3. */
  public static ModelProto.Builder layers() {
    ModelProto.Builder model = ModelProto.newBuilder().setIrVersion(7);
    model.addOpsetImportBuilder().setDomain("").setVersion(17);
    GraphProto.Builder graph = model.getGraphBuilder();
    graph.addInputBuilder().setName("h0");
    for (int layer = 0; layer < 3; layer++) {
      graph.addInitializerBuilder().setName("w" + layer).addDims(8).addDims(8);
      graph.addNode(node("MatMul", "h" + layer + " w" + layer, "a" + layer));
      graph.addNode(node("Add", "a" + layer + " h" + layer, "b" + layer));
      graph.addNode(node("Relu", "b" + layer, "h" + (layer + 1)));
    }
    graph.addOutputBuilder().setName("h3");
    return model;
  }

  public static ModelProto.Builder withExternalData(String location) {
    ModelProto.Builder model = layers();
    model
        .getGraphBuilder()
        .getInitializerBuilder(0)
        .setDataLocation(TensorProto.DataLocation.EXTERNAL)
        .addExternalDataBuilder()
        .setKey("location")
        .setValue(location);
    return model;
  }

  /** An If whose one branch is these nodes, and gives the last one's output. */
  public static NodeProto.Builder branch(String output, NodeProto.Builder... nodes) {
    NodeProto.Builder outer = node("If", "condition", output);
    GraphProto.Builder body =
        outer
            .addAttributeBuilder()
            .setName("then_branch")
            .setType(AttributeProto.AttributeType.GRAPH)
            .getGBuilder();
    List.of(nodes).forEach(body::addNode);
    body.setName("body_of_" + output)
        .addOutputBuilder()
        .setName(nodes[nodes.length - 1].getOutput(0));
    return outer;
  }

  public static Path save(Path file, ModelProto.Builder model) {
    return Quern.write(file, model.build().toByteArray());
  }

  public static ModelProto load(Path file) throws IOException {
    return ModelProto.parseFrom(Files.readAllBytes(file));
  }
}
