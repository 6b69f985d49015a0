package io.quern.jobs.outline.onnx;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TrainingInfoProto;
import com.google.protobuf.ByteString;
import io.quern.core.subgraph.InvalidScheduleException;
import io.quern.core.subgraph.Schedule;
import io.quern.jobs.outline.search.InvalidGraph;
import io.quern.jobs.run.Texts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The main graph of a model as a schedule: one op a node, in file order. */
final class OnnxSchedule {
  /** The ops that a compiler spends most on. They are worth ten of any other. */
  private static final Set<String> HEAVY =
      Set.of("Conv", "ConvTranspose", "MatMul", "FusedMatMul", "Gemm", "Attention");

  private static final float HEAVY_VALUE = 10;

  private OnnxSchedule() {}

  static Schedule of(ModelProto model) {
    GraphProto graph = model.getGraph();
    Set<String> given = new HashSet<>(OnnxGraphs.givenNames(graph));
    Set<String> exported = exportedNames(model);
    Schedule.Builder builder = Schedule.builder();
    try {
      for (int position = 0; position < graph.getNodeCount(); position++) {
        NodeProto node = graph.getNode(position);
        check(node, position, given);
        OnnxKind kind = new OnnxKind(node);
        List<String> inputs = new ArrayList<>(node.getInputList());
        inputs.addAll(kind.captured());
        builder.add(
            kind.text(),
            HEAVY.contains(node.getOpType()) ? HEAVY_VALUE : 1,
            inputs,
            node.getOutputList());
        node.getOutputList().stream().filter(exported::contains).forEach(builder::export);
      }
      return builder.build();
    } catch (InvalidScheduleException e) {
      throw invalid(graph.getNode(e.position()), String.valueOf(e.getMessage()));
    }
  }

  private static Set<String> exportedNames(ModelProto model) {
    Set<String> names = new HashSet<>();
    model.getGraph().getOutputList().forEach(output -> names.add(output.getName()));
    for (TrainingInfoProto training : model.getTrainingInfoList()) {
      names.addAll(OnnxKind.capturedBy(training.getAlgorithm()));
    }
    names.remove("");
    return names;
  }

  private static void check(NodeProto node, int position, Set<String> given) {
    String op = "Op " + position + " (" + node.getOpType() + ")";
    // Decoding would give two such names the same replacement characters.
    if (!Stream.concat(
            node.getInputList().asByteStringList().stream(),
            node.getOutputList().asByteStringList().stream())
        .allMatch(ByteString::isValidUtf8)) {
      throw invalid(node, op + " has a tensor name that is not UTF-8. Export the model again.");
    }
    for (String output : node.getOutputList()) {
      if (!output.isEmpty() && given.contains(output)) {
        throw invalid(
            node,
            "%s makes %s, which is an input or initializer too. Give each tensor its own name."
                .formatted(op, Texts.quote(output)));
      }
    }
  }

  private static InvalidGraph invalid(NodeProto node, String fault) {
    return new InvalidGraph(
        node.getName().isEmpty() ? fault : "Node " + Texts.quote(node.getName()) + ": " + fault);
  }
}
