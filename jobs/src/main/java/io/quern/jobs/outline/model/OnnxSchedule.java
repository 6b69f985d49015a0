package io.quern.jobs.outline.model;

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

/** Graphs of a model as a schedule: one op a node, in file order. */
final class OnnxSchedule {
  /** The ops that a compiler spends most on. They are worth ten of any other. */
  private static final Set<String> HEAVY =
      Set.of("Conv", "ConvTranspose", "MatMul", "FusedMatMul", "Gemm", "Attention");

  private static final float HEAVY_VALUE = 10;

  private OnnxSchedule() {}

  /** The scopes one after another. They share no tensor: what a body captures is an input of it. */
  static Schedule of(ModelProto model, List<Scope> scopes) {
    Schedule.Builder builder = Schedule.builder();
    ModulePaths modules = new ModulePaths();
    try {
      scopes.forEach(scope -> add(scope, exportedNames(model, scope), modules, builder));
      return builder.build();
    } catch (InvalidScheduleException e) {
      NodeProto node =
          scopes.stream()
              .flatMap(scope -> scope.graph().getNodeList().stream())
              .skip(e.position())
              .findFirst()
              .orElseThrow();
      throw invalid(node, String.valueOf(e.getMessage()));
    }
  }

  /** What the names of a scope's tensors begin with, in the schedule. */
  static String prefix(Scope scope) {
    return scope.path().isEmpty() ? "" : scope.path() + ":";
  }

  private static void add(
      Scope scope, Set<String> exported, ModulePaths modules, Schedule.Builder builder) {
    GraphProto graph = scope.graph();
    String prefix = prefix(scope);
    Set<String> given = new HashSet<>(OnnxGraphs.givenNames(graph));
    Set<String> made = new HashSet<>();
    graph
        .getNodeList()
        .forEach(
            node -> node.getOutputList().stream().filter(scope::isConstant).forEach(made::add));
    for (int position = 0; position < graph.getNodeCount(); position++) {
      NodeProto node = graph.getNode(position);
      check(node, position, given);
      OnnxKind kind = new OnnxKind(node);
      List<String> inputs = new ArrayList<>(node.getInputList());
      inputs.addAll(kind.captured());
      builder
          .add(
              kind.text(),
              HEAVY.contains(node.getOpType()) ? HEAVY_VALUE : 1,
              prefixed(prefix, inputs),
              prefixed(prefix, node.getOutputList()))
          .module(modules.of(node));
      node.getOutputList().stream()
          .filter(exported::contains)
          .forEach(name -> builder.export(prefix + name));
      inputs.stream()
          .filter(name -> !name.isEmpty() && scope.isConstant(name) && !made.contains(name))
          .forEach(name -> builder.weight(prefix + name));
    }
  }

  private static List<String> prefixed(String prefix, List<String> names) {
    return prefix.isEmpty()
        ? names
        : names.stream().map(name -> name.isEmpty() ? name : prefix + name).toList();
  }

  private static Set<String> exportedNames(ModelProto model, Scope scope) {
    Set<String> names = new HashSet<>();
    scope.graph().getOutputList().forEach(output -> names.add(output.getName()));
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
