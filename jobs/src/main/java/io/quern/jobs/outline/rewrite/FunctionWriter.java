package io.quern.jobs.outline.rewrite;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.FunctionProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline.Step;
import io.quern.core.subgraph.Signature.Slot;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.OnnxGraphs;
import io.quern.jobs.outline.model.Scope;
import io.quern.jobs.outline.rewrite.OnnxRewriter.Shapes;
import io.quern.jobs.outline.search.BlockNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes the function of each match, and its calls. A body is the nodes of the match's first window.
 * Its own tensors keep their names; only what it reads from outside may be renamed.
 */
final class FunctionWriter {
  private final SafeMatches safe;
  private final ModelOutline found;
  private final BlockNames names;
  private final OpSupport support;
  private final String domain;
  private final List<Ports> ports;
  private final Set<String> nodeNames = new HashSet<>();

  FunctionWriter(
      SafeMatches safe, BlockNames names, OpSupport support, String domain, Shapes shapes) {
    this.safe = safe;
    this.names = names;
    this.support = support;
    this.domain = domain;
    found = safe.chosen();
    ports =
        IntStream.range(0, found.outline().matches().size())
            .mapToObj(
                match ->
                    shapes == Shapes.KEEP
                        ? Ports.of(found, match).keepingShapes(found, match)
                        : Ports.of(found, match))
            .toList();
    IntStream.range(0, found.outline().schedule().size())
        .forEach(position -> nodeNames.add(found.node(position).getName()));
  }

  /** A call from a graph. */
  NodeProto call(Step step) {
    return call(step, (position, slot) -> found.inputs(position).get(slot));
  }

  /** The constants of a graph that a call from it no longer reads. */
  List<String> constantsHeldBy(Step call) {
    return ports.get(call.match()).constants().stream()
        .map(fixed -> Ports.read(found, call.position(), fixed.readers().get(0)))
        .toList();
  }

  FunctionProto function(int index, List<OperatorSetIdProto> imports) {
    Match match = found.outline().matches().get(index);
    int start = match.starts()[0];
    FunctionProto.Builder function =
        FunctionProto.newBuilder()
            .setDomain(domain)
            .setName(names.name(safe.origin(index)))
            .setDocString(
                "Stands for %s windows of %s nodes.".formatted(match.count(), match.length()))
            .addAllOutput(outputs(index, start));
    Set<String> taken = new HashSet<>();
    IntStream.range(start, start + match.length())
        .forEach(position -> OnnxGraphs.collectDefined(found.node(position), taken));
    Map<Slot, String> renamed = new HashMap<>();
    for (List<Slot> readers : ports.get(index).inputs()) {
      String name = unique(inputName(index, readers.get(0)), taken);
      readers.forEach(slot -> renamed.put(slot, name));
      function.addInput(name);
    }
    List<NodeProto> nodes = new ArrayList<>();
    for (Ports.Fixed fixed : ports.get(index).constants()) {
      String name = unique(Ports.read(found, start, fixed.readers().get(0)), taken);
      fixed.readers().forEach(slot -> renamed.put(slot, name));
      nodes.add(constant(name, fixed.value()));
    }
    BiFunction<Integer, Integer, String> reads =
        (position, slot) ->
            renamed.getOrDefault(
                new Slot(position - start, slot), found.inputs(position).get(slot));
    for (Step step : found.outline().body(index)) {
      nodes.add(step.isCall() ? call(step, reads) : node(step.position(), reads));
    }
    // An inner function may hold the only reader of a constant.
    Set<String> read = new HashSet<>(function.getOutputList());
    nodes.forEach(node -> OnnxGraphs.collectRead(node, read));
    nodes.removeIf(node -> OnnxGraphs.isConstantNode(node) && !read.contains(node.getOutput(0)));
    return function.addAllNode(nodes).addAllOpsetImport(used(imports, nodes)).build();
  }

  private String inputName(int index, Slot slot) {
    int[] starts = found.outline().matches().get(index).starts();
    return names.isLayer(safe.origin(index))
        ? InputNames.of(found, starts, slot, names.windowModule(safe.origin(index), starts[0]))
        : Ports.read(found, starts[0], slot);
  }

  private NodeProto call(Step step, BiFunction<Integer, Integer, String> reads) {
    int origin = safe.origin(step.match());
    return NodeProto.newBuilder()
        .setDomain(domain)
        .setOpType(names.name(origin))
        .setName(unique(names.callName(origin, step.position()), nodeNames))
        .addAllInput(
            ports.get(step.match()).inputs().stream()
                .map(readers -> readers.get(0))
                .map(slot -> reads.apply(step.position() + slot.offset(), slot.index()))
                .toList())
        .addAllOutput(outputs(step.match(), step.position()))
        .build();
  }

  private List<String> outputs(int match, int start) {
    return Stream.concat(ports.get(match).outputs().stream(), ports.get(match).shapes().stream())
        .map(slot -> found.node(start + slot.offset()).getOutput(slot.index()))
        .toList();
  }

  private NodeProto node(int position, BiFunction<Integer, Integer, String> reads) {
    NodeProto.Builder node = found.node(position).toBuilder();
    List<String> inputs = found.inputs(position);
    Map<String, String> captured = new HashMap<>();
    for (int slot = 0; slot < inputs.size(); slot++) {
      if (slot < node.getInputCount()) {
        node.setInput(slot, reads.apply(position, slot));
      } else {
        captured.put(inputs.get(slot), reads.apply(position, slot));
      }
    }
    OnnxGraphs.renameCaptured(node, captured);
    support.spellOutDefaults(node);
    OnnxGraphs.forAllBodies(
        node,
        body -> {
          body.getNodeBuilderList().forEach(support::spellOutDefaults);
          OnnxGraphs.forgetDimensionNames(body);
          if (found.model().getIrVersion() <= Scope.LAST_IR_LISTING_INITIALIZERS) {
            OnnxGraphs.unlistInitializers(body);
          }
        });
    return node.build();
  }

  private static NodeProto constant(String name, TensorProto value) {
    return NodeProto.newBuilder()
        .setOpType("Constant")
        .addOutput(name)
        .addAttribute(
            AttributeProto.newBuilder()
                .setName("value")
                .setType(AttributeProto.AttributeType.TENSOR)
                .setT(value))
        .build();
  }

  private static List<OperatorSetIdProto> used(
      List<OperatorSetIdProto> imports, List<NodeProto> nodes) {
    Set<String> domains = new HashSet<>();
    nodes.forEach(
        node ->
            OnnxGraphs.forAllNodes(node, any -> domains.add(OnnxGraphs.domain(any.getDomain()))));
    return imports.stream()
        .filter(imported -> domains.contains(OnnxGraphs.domain(imported.getDomain())))
        .toList();
  }

  private static String unique(String wanted, Set<String> taken) {
    String name = wanted;
    for (int number = 2; !taken.add(name); number++) {
      name = wanted + "_" + number;
    }
    return name;
  }
}
