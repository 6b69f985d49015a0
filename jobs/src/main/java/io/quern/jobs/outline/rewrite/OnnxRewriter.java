package io.quern.jobs.outline.rewrite;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import io.quern.core.subgraph.Outline.Step;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.OnnxGraphs;
import io.quern.jobs.outline.model.Scope;
import io.quern.jobs.outline.search.BlockNames;
import io.quern.jobs.outline.search.Finding.Note;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts calls in the place of windows, in the main graph and in bodies, and adds the functions. */
public final class OnnxRewriter {
  private static final String DOMAIN = "quern.outline";
  private static final int FIRST_IR_WITH_FUNCTIONS = 8;

  /** What becomes of the declared shapes of a window's tensors, where a runtime needs them. */
  public enum Shapes {
    KEEP,
    DROP
  }

  /** A rewritten model, and why some of its matches stay in line. */
  public record Rewritten(ModelProto model, Set<Note> notes) {}

  private final ModelOutline chosen;
  private final String domain;
  private final FunctionWriter writer;
  private final Map<Scope, List<Step>> stepsByScope = new HashMap<>();

  /** The constants that went into functions, and that a graph may no longer need. */
  private final Set<String> moved = new HashSet<>();

  private OnnxRewriter(SafeMatches safe, BlockNames names, OpSupport support, Shapes shapes) {
    chosen = safe.chosen();
    domain = unusedDomain(chosen.model());
    writer = new FunctionWriter(safe, names, support, domain, shapes);
    for (Step step : chosen.outline().topLevel()) {
      stepsByScope
          .computeIfAbsent(chosen.scope(step.position()), unused -> new ArrayList<>())
          .add(step);
    }
  }

  public static Rewritten rewrite(ModelOutline found, BlockNames names, Shapes shapes) {
    OpSupport support = new OpSupport(found.model());
    SafeMatches safe = new SafeMatches(found, support);
    return new Rewritten(new OnnxRewriter(safe, names, support, shapes).build(), safe.notes());
  }

  /** A model may have been rewritten before. */
  private static String unusedDomain(ModelProto model) {
    Set<String> taken = new HashSet<>();
    model.getOpsetImportList().forEach(imported -> taken.add(imported.getDomain()));
    model.getFunctionsList().forEach(function -> taken.add(function.getDomain()));
    String domain = DOMAIN;
    for (int number = 2; taken.contains(domain); number++) {
      domain = DOMAIN + number;
    }
    return domain;
  }

  private ModelProto build() {
    ModelProto model = chosen.model();
    ModelProto.Builder result = model.toBuilder().setGraph(graph(chosen.main()));
    if (chosen.outline().matches().isEmpty()) {
      return result.build();
    }
    if (result.getOpsetImportCount() == 0) { // Implied before IR version 3.
      result.addOpsetImportBuilder().setDomain("").setVersion(1);
    }
    result.addOpsetImportBuilder().setDomain(domain).setVersion(1);
    List<OperatorSetIdProto> imports = List.copyOf(result.getOpsetImportList());
    for (int match : BlockNames.innerFirst(chosen.outline())) {
      result.addFunctions(writer.function(match, imports));
    }
    return result.setIrVersion(Math.max(model.getIrVersion(), FIRST_IR_WITH_FUNCTIONS)).build();
  }

  private GraphProto graph(Scope scope) {
    GraphProto.Builder graph = scope.graph().toBuilder().clearNode();
    List<Step> steps = stepsByScope.get(scope);
    if (steps == null) {
      for (int index = 0; index < scope.graph().getNodeCount(); index++) {
        graph.addNode(node(scope, index));
      }
    } else {
      for (Step step : steps) {
        if (step.isCall()) {
          graph.addNode(writer.call(step));
          moved.addAll(writer.constantsHeldBy(step));
        } else {
          graph.addNode(node(scope, chosen.place(step.position()).index()));
        }
      }
    }
    if (!chosen.outline().matches().isEmpty()) {
      if (chosen.model().getIrVersion() <= Scope.LAST_IR_LISTING_INITIALIZERS) {
        OnnxGraphs.unlistInitializers(graph);
      }
      dropWhatMoved(scope.graph(), graph);
    }
    return graph.build();
  }

  private NodeProto node(Scope scope, int index) {
    NodeProto node = scope.graph().getNode(index);
    Iterator<Scope> bodies = scope.bodies(index).iterator();
    if (!bodies.hasNext()) {
      return node;
    }
    NodeProto.Builder holder = node.toBuilder();
    holder
        .getAttributeBuilderList()
        .forEach(
            attribute ->
                OnnxGraphs.forBodies(
                    attribute, body -> body.clear().mergeFrom(graph(bodies.next()))));
    return holder.build();
  }

  /** onnxruntime warns of an initializer that nothing reads. */
  private void dropWhatMoved(GraphProto before, GraphProto.Builder graph) {
    Set<String> needed = new HashSet<>();
    graph.getNodeList().forEach(node -> OnnxGraphs.collectRead(node, needed));
    graph.getOutputList().forEach(output -> needed.add(output.getName()));
    graph.getInputList().forEach(input -> needed.add(input.getName()));
    Set<String> unread =
        new HashSet<>(chosen.model().getTrainingInfoCount() == 0 ? moved : Set.of());
    unread.removeAll(needed);
    List<NodeProto> nodes =
        graph.getNodeList().stream()
            .filter(
                node -> !(OnnxGraphs.isConstantNode(node) && unread.contains(node.getOutput(0))))
            .toList();
    Set<String> gone = new HashSet<>(unread);
    before.getNodeList().forEach(node -> gone.addAll(node.getOutputList()));
    nodes.forEach(node -> node.getOutputList().forEach(gone::remove));
    graph
        .clearNode()
        .addAllNode(nodes)
        .clearInitializer()
        .addAllInitializer(
            before.getInitializerList().stream()
                .filter(one -> !gone.contains(one.getName()))
                .toList())
        .clearValueInfo()
        .addAllValueInfo(
            before.getValueInfoList().stream()
                .filter(one -> !gone.contains(one.getName()))
                .toList());
  }
}
