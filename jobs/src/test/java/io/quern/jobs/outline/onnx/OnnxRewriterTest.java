package io.quern.jobs.outline.onnx;

import static io.quern.jobs.outline.onnx.Models.node;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.FunctionProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.UnknownFieldSet;
import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outliner;
import io.quern.jobs.outline.search.BlockNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OnnxRewriterTest {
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

    ModelProto rewritten = rewrite(model.build(), Outliner.best());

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
    assertThat(rewrite(model.setIrVersion(4).build(), Outliner.best()).getGraph().getInputCount())
        .isEqualTo(2);
    assertThat(rewrite(model.setIrVersion(3).build(), Outliner.best()).getGraph().getInputCount())
        .isEqualTo(1);
  }

  @Test
  void aTensorThatTrainingReadsStaysInTheGraph() {
    ModelProto.Builder model = Models.layers();
    model.addTrainingInfoBuilder().getAlgorithmBuilder().addNode(node("Neg", "a1", "loss"));
    assertThat(rewrite(model.build(), Outliner.best()).getGraph().getNodeList())
        .anyMatch(node -> node.getOutputList().contains("a1"));
  }

  @Test
  void aModelWithoutMatchesIsUnchanged() {
    ModelProto model = Models.layers().build();
    assertThat(rewrite(model, Outliner.best().withCallCost(100))).isEqualTo(model);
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
    Outline outline = Outliner.best().evaluate(OnnxSchedule.of(model.build()), nested);

    ModelProto rewritten = OnnxRewriter.rewrite(model.build(), outline, new BlockNames(outline));

    assertThat(rewritten.getFunctionsCount()).isEqualTo(64);
    assertThat(results(rewritten)).isEqualTo(results(model.build()));
  }

  @Test
  void randomModelsComputeTheSameExpressions() {
    int functions = 0;
    for (int seed = 0; seed < 40; seed++) {
      ModelProto model = randomModel(new Random(seed));
      ModelProto rewritten =
          rewrite(model, seed % 4 == 0 ? Outliner.best().withRescheduling() : Outliner.popart());
      assertThat(results(rewritten)).as("seed " + seed).isEqualTo(results(model));
      assertThat(rewritten.getFunctionsList())
          .allMatch(function -> function.getOutputCount() > 0)
          .extracting(FunctionProto::getName)
          .doesNotHaveDuplicates();
      functions += rewritten.getFunctionsCount();
    }
    assertThat(functions).isGreaterThan(100);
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

  private static ModelProto rewrite(ModelProto model, Outliner outliner) {
    Outline outline = outliner.search(OnnxSchedule.of(model));
    return OnnxRewriter.rewrite(model, outline, new BlockNames(outline));
  }
}
