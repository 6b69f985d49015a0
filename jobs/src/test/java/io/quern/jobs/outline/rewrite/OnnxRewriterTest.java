package io.quern.jobs.outline.rewrite;

import static io.quern.jobs.outline.onnx.Models.node;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.FunctionProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.UnknownFieldSet;
import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outliner;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.OnnxGraphs;
import io.quern.jobs.outline.onnx.Models;
import io.quern.jobs.outline.rewrite.OnnxRewriter.Rewritten;
import io.quern.jobs.outline.rewrite.OnnxRewriter.Shapes;
import io.quern.jobs.outline.search.BlockNames;
import io.quern.jobs.outline.search.Finding.Note;
import io.quern.jobs.outline.search.SearchSettings;
import io.quern.jobs.outline.search.SearchSettings.Method;
import io.quern.jobs.outline.search.Searcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OnnxRewriterTest {
  private static final SearchSettings BEST = settings(Method.BEST, 1, 1, false);
  private static final SearchSettings LAYERS = settings(Method.LAYERS, 1, 1, false);

  @Test
  void writesALayerAsAFunctionAndKeepsTheRest() {
    ModelProto.Builder model = Models.layers().setProducerName("test");
    model.addOpsetImportBuilder().setDomain("unused").setVersion(1);
    model.addFunctionsBuilder().setDomain("quern.outline").setName("Earlier");
    model.setUnknownFields(
        UnknownFieldSet.newBuilder()
            .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
            .build());
    List.of("a0", "h1", "w0")
        .forEach(name -> model.getGraphBuilder().addValueInfoBuilder().setName(name));

    ModelProto rewritten = rewrite(model.build(), BEST);

    assertThat(rewritten.getFunctionsList()).hasSize(2).startsWith(model.getFunctions(0));
    FunctionProto layer = rewritten.getFunctions(1);
    assertThat(layer.getDomain() + ":" + layer.getName())
        .isEqualTo("quern.outline2:MatMul_Add_Relu_3");
    assertThat(layer.getInputList()).containsExactly("h0", "w0");
    assertThat(layer.getOutputList()).containsExactly("h1");
    assertThat(layer.getOpsetImportList()).containsExactly(model.getOpsetImport(0));
    assertThat(rewritten.getGraph().getNode(2).getInputList()).containsExactly("h2", "w2");
    assertThat(rewritten.getGraph().getValueInfoList())
        .extracting(ValueInfoProto::getName)
        .containsExactly("h1", "w0");
    assertThat(rewritten.getOpsetImportList())
        .extracting(OperatorSetIdProto::getDomain)
        .containsExactly("", "unused", "quern.outline2");
    assertThat(rewritten.getIrVersion()).isEqualTo(8);
    assertThat(rewritten.getProducerName()).isEqualTo("test");
    assertThat(rewritten.getUnknownFields()).isEqualTo(model.getUnknownFields());
  }

  @Test
  void initializersLeaveTheInputsOnlyWhereTheOldVersionForcedThemThere() {
    ModelProto.Builder model = Models.layers();
    model.getGraphBuilder().addInputBuilder().setName("w0");
    assertThat(rewrite(model.setIrVersion(4).build(), BEST).getGraph().getInputCount())
        .isEqualTo(2);
    assertThat(rewrite(model.setIrVersion(3).build(), BEST).getGraph().getInputCount())
        .isEqualTo(1);
  }

  @Test
  void aTensorThatTrainingReadsStaysInTheGraph() {
    ModelProto.Builder model = Models.layers();
    model.addTrainingInfoBuilder().getAlgorithmBuilder().addNode(node("Neg", "a1", "loss"));
    assertThat(rewrite(model.build(), BEST).getGraph().getNodeList())
        .anyMatch(node -> node.getOutputList().contains("a1"));
  }

  @Test
  void aModelWithoutMatchesIsUnchanged() {
    ModelProto model = Models.layers().build();
    assertThat(rewrite(model, settings(Method.BEST, 1, 100, false))).isEqualTo(model);
  }

  @Test
  void matchesNestedPastTheLimitStayInLine() {
    ModelProto.Builder model = Models.layers();
    GraphProto.Builder graph = model.getGraphBuilder().clearNode().clearOutput();
    for (int at = 0; at < 240; at++) {
      graph.addNode(node("Relu", "h" + at, "h" + (at + 1)));
    }
    graph.addOutputBuilder().setName("h240");
    List<Match> nested =
        IntStream.rangeClosed(1, 120).mapToObj(length -> Match.of(length, 0, 120)).toList();
    Searcher searcher = new Searcher(BEST);
    ModelOutline found = ModelOutline.search(model.build(), searcher);
    Outline outline = Outliner.best().evaluate(found.outline().schedule(), nested);

    ModelProto rewritten =
        OnnxRewriter.rewrite(found.with(outline), searcher.names(outline), Shapes.KEEP).model();

    assertThat(rewritten.getFunctionsCount()).isEqualTo(63);
    assertThat(results(rewritten)).isEqualTo(results(model.build()));
  }

  @Test
  void singleNodesAndConstantsAreNeverFunctions() {
    ModelProto.Builder model = Models.layers();
    GraphProto.Builder graph = model.getGraphBuilder().clearNode();
    for (int at = 0; at < 12; at++) {
      graph.addNode(constant("c" + at, at % 4));
    }
    for (int at = 0; at < 12; at++) {
      graph.addNode(node("MatMul", "h" + at + " c" + at, "m" + at));
      graph.addNode(node("Odd" + at, "m" + at, "h" + (at + 1)));
    }
    assertThat(ModelOutline.search(model.build(), new Searcher(BEST)).outline().matches())
        .extracting(Match::length)
        .containsExactly(4, 1);

    assertThat(rewritten(model.build(), BEST)).isEqualTo(new Rewritten(model.build(), Set.of()));
  }

  @Test
  void aSmallConstantThatAllWindowsShareMovesIntoTheBody() {
    ModelProto.Builder model =
        withMiddle(middle -> middle.setOpType("ReduceSum").setInput(1, "axes"));
    model.getGraphBuilder().addInitializer(number("axes", 1));

    ModelProto rewritten = rewrite(model.build(), BEST);

    assertThat(rewritten.getFunctions(0).getInputList()).containsExactly("h0", "w0");
    assertThat(rewritten.getFunctions(0).getNode(0).getOutputList()).containsExactly("axes");
    assertThat(rewritten.getGraph().getInitializerList())
        .extracting(TensorProto::getName)
        .containsExactly("w0", "w1", "w2");

    model.getGraphBuilder().addInputBuilder().setName("axes");
    assertThat(rewrite(model.build(), BEST).getFunctions(0).getInputList())
        .as("a caller may override it")
        .contains("axes");
  }

  @Test
  void aSharedConstantMovesIntoTheBodyHoweverItsNodeSpellsIt() {
    TensorProto whole = number("", 1).toBuilder().clearName().build();
    TensorProto half = TensorProto.newBuilder().setDataType(1).addFloatData(0.5f).build();
    Map.of(
            AttributeProto.newBuilder().setName("value").setT(whole), whole,
            AttributeProto.newBuilder().setName("value_int").setI(1), whole,
            AttributeProto.newBuilder().setName("value_ints").addInts(1), listOf(whole),
            AttributeProto.newBuilder().setName("value_float").setF(0.5f), half,
            AttributeProto.newBuilder().setName("value_floats").addFloats(0.5f), listOf(half))
        .forEach(
            (spelled, value) -> {
              ModelProto.Builder model = withMiddle(middle -> middle.setInput(1, "shared"));
              model.getGraphBuilder().addNode(0, constant("shared", 0).setAttribute(0, spelled));

              ModelProto rewritten = rewrite(model.build(), LAYERS);

              assertThat(rewritten.getGraph().getNodeCount()).isEqualTo(3);
              assertThat(rewritten.getFunctions(0).getNode(0).getAttribute(0).getT())
                  .isEqualTo(value);
            });
  }

  @Test
  void functionsHaveDistinctNamesAndOnlyAListOfModulesGivesItsOwn() {
    ModelProto.Builder model = Models.layers();
    GraphProto.Builder graph = model.getGraphBuilder().clearNode().clearOutput();
    List<String> modules =
        List.of("a.0", "a.1", "a.2", "a.3", "a_v2.0", "a_v2.1", "net/left", "net/right");
    for (int at = 0; at < modules.size(); at++) {
      String scope = "/" + modules.get(at) + "/";
      graph.addNode(node("MatMul", "h" + at + " w0", "m" + at).setName(scope + "first"));
      graph.addNode(node("Op" + at / 2, "m" + at, "h" + (at + 1)).setName(scope + "second"));
    }
    graph.addOutputBuilder().setName("h" + modules.size());

    ModelProto rewritten = rewrite(model.build(), LAYERS);

    assertThat(rewritten.getFunctionsList())
        .extracting(FunctionProto::getName)
        .containsExactly("a", "a_v2", "a_v2_v2", "net.MatMul_Op3_2");
    assertThat(results(rewritten)).isEqualTo(results(model.build()));
  }

  @Test
  void theFirstOpWithoutASchemaStaysInTheGraphUnlessTypesAreDeclared() {
    ModelProto.Builder model =
        withMiddle(middle -> middle.setDomain("com.microsoft").setOpType("BiasGelu"));
    Rewritten untyped = rewritten(model.build(), BEST);
    assertThat(untyped.notes()).containsExactly(Note.UNTYPED_LEFT_IN_LINE);
    assertThat(untyped.model().getGraph().getNodeList())
        .extracting(NodeProto::getDomain)
        .containsExactly("", "com.microsoft", "", "quern.outline", "quern.outline");

    for (String name : List.of("h1", "h2", "h3")) {
      model
          .getGraphBuilder()
          .addValueInfoBuilder()
          .setName(name)
          .getTypeBuilder()
          .getTensorTypeBuilder()
          .setElemType(1);
    }
    Rewritten typed = rewritten(model.build(), BEST);
    assertThat(typed.notes()).isEmpty();
    assertThat(typed.model().getGraph().getNodeCount()).isEqualTo(3);
  }

  @Test
  void customOpsWithoutTypesAndOpsThatDoNotLoadInAFunctionStayInLine() {
    ModelProto custom = withMiddle(middle -> middle.setDomain("my.ops")).build();
    assertThat(rewritten(custom, BEST))
        .isEqualTo(new Rewritten(custom, Set.of(Note.UNTYPED_LEFT_IN_LINE)));
    for (String type : List.of("QAttention", "EmbedLayerNormalization")) {
      ModelProto refused =
          withMiddle(middle -> middle.setDomain("com.microsoft").setOpType(type)).build();
      assertThat(rewritten(refused, LAYERS))
          .isEqualTo(new Rewritten(refused, Set.of(Note.OPS_LEFT_IN_LINE)));
    }
  }

  @Test
  void aShapeThatInferenceCannotGiveBackStaysDeclared() {
    ModelProto.Builder model = withMiddle(middle -> middle.setOpType("Reshape"));
    for (String name : List.of("b0", "b1", "b2", "h1", "h2")) {
      model
          .getGraphBuilder()
          .addValueInfoBuilder()
          .setName(name)
          .getTypeBuilder()
          .getTensorTypeBuilder()
          .getShapeBuilder()
          .addDimBuilder()
          .setDimParam("batch");
    }
    Searcher searcher = new Searcher(LAYERS);
    ModelOutline found = ModelOutline.search(model.build(), searcher);
    BlockNames names = searcher.names(found.outline());

    ModelProto kept = OnnxRewriter.rewrite(found, names, Shapes.KEEP).model();
    assertThat(kept.getGraph().getNode(1).getOutputList()).containsExactly("h2", "b1");
    assertThat(kept.getGraph().getValueInfoCount()).isEqualTo(5);
    ModelProto dropped = OnnxRewriter.rewrite(found, names, Shapes.DROP).model();
    assertThat(dropped.getGraph().getNode(1).getOutputList()).containsExactly("h2");
  }

  @Test
  void aLayerIsNamedAfterItsModuleAndTiedWeightsDoNotHideIt() {
    ModelProto.Builder model = Models.layers();
    GraphProto.Builder graph = model.getGraphBuilder().clearNode();
    for (int layer = 0; layer < 3; layer++) {
      String bias = "bert.encoder.layer." + layer + ".dense.bias";
      String scope = "/encoder/layer." + layer;
      graph.addInitializer(number(bias, 100 + layer));
      graph.addNode(
          node("MatMul", "h%s w%s".formatted(layer, layer), "a" + layer)
              .setName(scope + "/dense/MatMul"));
      graph.addNode(
          node("Add", "a" + layer + " " + bias, "b" + layer).setName(scope + "/dense/Add"));
      // Only the first layer uses one weight twice.
      graph.addNode(
          node("MatMul", "b" + layer + " w0", "h" + (layer + 1)).setName(scope + "/out/MatMul"));
    }

    ModelProto rewritten = rewrite(model.build(), LAYERS);

    assertThat(rewritten.getFunctionsList())
        .extracting(FunctionProto::getName)
        .containsExactly("encoder.layer");
    assertThat(rewritten.getFunctions(0).getInputList())
        .containsExactly("input", "dense.weight", "dense.bias", "w0");
    assertThat(rewritten.getGraph().getNodeList())
        .extracting(NodeProto::getName)
        .containsExactly("encoder.layer.0", "encoder.layer.1", "encoder.layer.2");
    assertThat(results(rewritten)).isEqualTo(results(model.build()));
  }

  @Test
  void branchesShareAFunctionAtAnyDepth() {
    NodeProto.Builder[] layers =
        Models.layers().getGraphBuilder().getNodeBuilderList().toArray(NodeProto.Builder[]::new);
    NodeProto.Builder both = Models.branch("inner", layers);
    both.addAttribute(both.getAttribute(0).toBuilder().setName("else_branch"));
    ModelProto.Builder model = Models.layers();
    model.getGraphBuilder().clearNode().addNode(Models.branch("h3", both));

    for (SearchSettings settings : List.of(BEST, LAYERS)) {
      ModelProto rewritten = rewrite(model.build(), settings);

      NodeProto inner = rewritten.getGraph().getNode(0).getAttribute(0).getG().getNode(0);
      assertThat(OnnxGraphs.bodies(inner))
          .hasSize(2)
          .allSatisfy(
              body ->
                  assertThat(body.getNodeList())
                      .isNotEmpty()
                      .allMatch(call -> call.getDomain().equals("quern.outline")))
          .extracting(body -> body.getNode(0).getOpType())
          .containsOnly(rewritten.getFunctions(rewritten.getFunctionsCount() - 1).getName());
    }
  }

  @Test
  void randomModelsComputeTheSameExpressions() {
    int functions = 0;
    for (int seed = 0; seed < 90; seed++) {
      ModelProto model = randomModel(new Random(seed));
      ModelProto rewritten =
          rewrite(
              model,
              settings(List.of(Method.values()).get(seed % 3), 1 + seed % 2, 1, seed % 4 == 0));
      assertThat(results(rewritten)).as("seed " + seed).isEqualTo(results(model));
      assertThat(rewritten.getFunctionsList())
          .allMatch(function -> function.getOutputCount() > 0)
          .extracting(FunctionProto::getName)
          .doesNotHaveDuplicates();
      functions += rewritten.getFunctionsCount();
    }
    assertThat(functions).isGreaterThan(100);
  }

  /** The three layers, with another op in the place of each Add. */
  private static ModelProto.Builder withMiddle(Consumer<NodeProto.Builder> change) {
    ModelProto.Builder model = Models.layers();
    List.of(1, 4, 7).forEach(at -> change.accept(model.getGraphBuilder().getNodeBuilder(at)));
    return model;
  }

  private static TensorProto number(String name, long value) {
    return TensorProto.newBuilder()
        .setName(name)
        .setDataType(TensorProto.DataType.INT64_VALUE)
        .addInt64Data(value)
        .build();
  }

  private static TensorProto listOf(TensorProto scalar) {
    return scalar.toBuilder().addDims(1).build();
  }

  private static NodeProto.Builder constant(String name, long value) {
    NodeProto.Builder node = NodeProto.newBuilder().setOpType("Constant").addOutput(name);
    node.addAttributeBuilder().setName("value").setT(number("", value));
    return node;
  }

  private static ModelProto randomModel(Random random) {
    ModelProto.Builder model = Models.layers();
    GraphProto.Builder graph = model.getGraphBuilder().clear();
    int[] motif = random.ints(2 + random.nextInt(6), 0, 12).toArray();
    for (int at = 0; at < 60; at++) {
      int step = random.nextInt(15) == 0 ? random.nextInt(12) : motif[at % motif.length];
      String second = List.of("", "shared", "w" + at, "t" + (at - 3)).get(step % 4);
      graph.addInputBuilder().setName("w" + at);
      graph.addNode(
          node(
              List.of("MatMul", "Sub", "Div").get(step / 4),
              "t" + (at - 1 - step % 5 / 4) + " " + second,
              "t" + at));
      if (at == 59 || random.nextInt(20) == 0) {
        graph.addOutputBuilder().setName("t" + at);
      }
    }
    List.of("shared", "t-1", "t-2", "t-3").forEach(name -> graph.addInputBuilder().setName(name));
    return model.build();
  }

  /** A hash of the expression behind each output, with functions called as a runtime would. */
  private static List<Integer> results(ModelProto model) {
    Map<String, Integer> values = new HashMap<>();
    OnnxGraphs.givenNames(model.getGraph()).forEach(name -> values.put(name, name.hashCode()));
    run(model, model.getGraph().getNodeList(), values);
    return model.getGraph().getOutputList().stream()
        .map(output -> values.get(output.getName()))
        .toList();
  }

  private static void run(ModelProto model, List<NodeProto> nodes, Map<String, Integer> values) {
    for (NodeProto node : nodes) {
      List<Integer> inputs = new ArrayList<>();
      node.getInputList().stream()
          .filter(name -> !name.isEmpty())
          .forEach(name -> inputs.add(values.get(name)));
      assertThat(inputs).doesNotContainNull();
      values.put(node.getOutput(0), List.of(inputs, node.getOpType()).hashCode());
      for (FunctionProto function : model.getFunctionsList()) {
        if (function.getName().equals(node.getOpType())) {
          Map<String, Integer> inner = new HashMap<>();
          IntStream.range(0, inputs.size())
              .forEach(slot -> inner.put(function.getInput(slot), inputs.get(slot)));
          run(model, function.getNodeList(), inner);
          IntStream.range(0, node.getOutputCount())
              .forEach(
                  slot -> values.put(node.getOutput(slot), inner.get(function.getOutput(slot))));
        }
      }
    }
  }

  private static SearchSettings settings(
      Method method, int depth, double callCost, boolean reschedule) {
    return new SearchSettings(
        method, depth, callCost, 1, 10_000, reschedule, /* skipInvalid= */ false);
  }

  private static ModelProto rewrite(ModelProto model, SearchSettings settings) {
    return rewritten(model, settings).model();
  }

  private static Rewritten rewritten(ModelProto model, SearchSettings settings) {
    Searcher searcher = new Searcher(settings);
    ModelOutline found = ModelOutline.search(model, searcher);
    return OnnxRewriter.rewrite(found, searcher.names(found.outline()), Shapes.KEEP);
  }
}
