package io.quern.jobs.outline.onnx;

import static java.util.Comparator.comparing;

import ai.onnx.proto.OnnxMl.FunctionProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outline.Step;
import io.quern.core.subgraph.Outliner;
import io.quern.jobs.outline.search.BlockNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes a model's matches as nested local functions.
 *
 * <p>A function's body is the nodes of its match's first window, under their own names. A body sees
 * nothing of the graph, so nothing needs renaming, not even inside an If or a Loop.
 */
final class OnnxRewriter {
  private static final String DOMAIN = "quern.outline";
  private static final int FIRST_IR_WITH_FUNCTIONS = 8;

  /** Up to this IR version every initializer had to be listed as an input too. */
  private static final int LAST_IR_LISTING_INITIALIZERS = 3;

  /** The most functions that {@code onnx.checker} takes. */
  private static final int MOST_FUNCTIONS = 10_000;

  /** The checker takes calls 100 deep. The rest is room for the model's own functions. */
  private static final int DEEPEST_CALLS = 64;

  private final ModelProto model;
  private final Outline outline;
  private final Signature.Finder signatures;
  private final List<String> names;
  private final String domain;
  private final Set<String> nodeNames = new HashSet<>();

  private OnnxRewriter(
      ModelProto model, Outline outline, List<String> names, Signature.Finder signatures) {
    this.model = model;
    this.outline = outline;
    this.names = names;
    this.signatures = signatures;
    domain = unusedDomain(model);
    model.getGraph().getNodeList().forEach(node -> nodeNames.add(node.getName()));
  }

  /** The outline must be of this model's schedule, in any order. */
  static ModelProto rewrite(ModelProto model, Outline outline, BlockNames names) {
    Signature.Finder signatures = new Signature.Finder(outline.schedule());
    List<Integer> chosen =
        writable(outline, signatures, MOST_FUNCTIONS - model.getFunctionsCount());
    List<Match> matches = chosen.stream().map(outline.matches()::get).toList();
    ModelProto.Builder inOrder = model.toBuilder();
    for (int position = 0; position < outline.schedule().size(); position++) {
      inOrder
          .getGraphBuilder()
          .setNode(position, model.getGraph().getNode(outline.originalPosition(position)));
    }
    if (matches.isEmpty()) {
      return inOrder.build();
    }
    Outline written = Outliner.best().evaluate(outline.schedule(), matches);
    return new OnnxRewriter(
            inOrder.build(), written, chosen.stream().map(names::name).toList(), signatures)
        .build();
  }

  /** Leaves in line the matches that have no output, and those past ONNX's limits. */
  private static List<Integer> writable(Outline outline, Signature.Finder signatures, int room) {
    int[] depths = new int[outline.matches().size()];
    List<Integer> writable = new ArrayList<>();
    for (int index : BlockNames.innerFirst(outline)) {
      depths[index] =
          1
              + outline.body(index).stream()
                  .filter(Step::isCall)
                  .mapToInt(step -> depths[step.match()])
                  .max()
                  .orElse(0);
      Match match = outline.matches().get(index);
      if (depths[index] <= DEEPEST_CALLS
          && !signatures.of(match.starts()[0], match.length()).outputs().isEmpty()) {
        writable.add(index);
      }
    }
    return writable.stream()
        .sorted(comparing(index -> -outline.saving(index)))
        .limit(Math.max(0, room))
        .sorted()
        .toList();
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
    ModelProto.Builder result = model.toBuilder();
    if (result.getOpsetImportCount() == 0) { // Implied before IR version 3.
      result.addOpsetImportBuilder().setDomain("").setVersion(1);
    }
    result.addOpsetImportBuilder().setDomain(domain).setVersion(1);
    List<NodeProto> topLevel = outline.topLevel().stream().map(this::node).toList();
    GraphProto.Builder graph = result.getGraphBuilder().clearNode().addAllNode(topLevel);
    dropHiddenValues(graph);
    for (int match : BlockNames.innerFirst(outline)) {
      result.addFunctions(function(match, List.copyOf(result.getOpsetImportList())));
    }
    if (model.getIrVersion() <= LAST_IR_LISTING_INITIALIZERS) {
      unlistInitializers(graph);
      graph
          .getNodeBuilderList()
          .forEach(node -> OnnxGraphs.forAllBodies(node, OnnxRewriter::unlistInitializers));
    }
    return result.setIrVersion(Math.max(model.getIrVersion(), FIRST_IR_WITH_FUNCTIONS)).build();
  }

  private FunctionProto function(int index, List<OperatorSetIdProto> imports) {
    Match match = outline.matches().get(index);
    Signature signature = signatures.of(match.starts()[0], match.length());
    FunctionProto.Builder function =
        FunctionProto.newBuilder()
            .setDomain(domain)
            .setName(names.get(index))
            .setDocString(
                "Stands for %s windows of %s nodes.".formatted(match.count(), match.length()))
            .addAllInput(signature.inputs())
            .addAllOutput(signature.outputs());
    Set<String> domains = new HashSet<>();
    for (Step step : outline.body(index)) {
      NodeProto.Builder node = node(step).toBuilder();
      domains.add(OnnxGraphs.domain(node.getDomain()));
      OnnxGraphs.forAllBodies(
          node,
          body -> {
            body.getNodeList().forEach(inner -> domains.add(OnnxGraphs.domain(inner.getDomain())));
            OnnxGraphs.forgetDimensionNames(body);
            if (model.getIrVersion() <= LAST_IR_LISTING_INITIALIZERS) {
              unlistInitializers(body);
            }
          });
      function.addNode(node);
    }
    imports.stream()
        .filter(imported -> domains.contains(OnnxGraphs.domain(imported.getDomain())))
        .forEach(function::addOpsetImport);
    return function.build();
  }

  private NodeProto node(Step step) {
    if (!step.isCall()) {
      return model.getGraph().getNode(step.position());
    }
    Signature signature =
        signatures.of(step.position(), outline.matches().get(step.match()).length());
    String name = names.get(step.match()) + "_at_" + step.position();
    while (!nodeNames.add(name)) {
      name += "_";
    }
    return NodeProto.newBuilder()
        .setDomain(domain)
        .setOpType(names.get(step.match()))
        .setName(name)
        .addAllInput(signature.inputs())
        .addAllOutput(signature.outputs())
        .build();
  }

  private void dropHiddenValues(GraphProto.Builder graph) {
    Set<String> hidden = new HashSet<>();
    model.getGraph().getNodeList().forEach(node -> hidden.addAll(node.getOutputList()));
    graph.getNodeList().forEach(node -> node.getOutputList().forEach(hidden::remove));
    graph.clearValueInfo().addAllValueInfo(without(hidden, model.getGraph().getValueInfoList()));
  }

  /** From IR version 4 on, a listed initializer is an input that callers may override. */
  private static void unlistInitializers(GraphProto.Builder graph) {
    List<ValueInfoProto> inputs =
        without(new HashSet<>(OnnxGraphs.initializerNames(graph.build())), graph.getInputList());
    graph.clearInput().addAllInput(inputs);
  }

  private static List<ValueInfoProto> without(Set<String> names, List<ValueInfoProto> values) {
    return values.stream().filter(value -> !names.contains(value.getName())).toList();
  }
}
