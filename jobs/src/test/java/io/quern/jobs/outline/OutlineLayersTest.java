package io.quern.jobs.outline;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import io.quern.jobs.outline.onnx.Models;
import io.quern.jobs.testing.Quern;
import io.quern.testing.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command with {@code --method layers}. */
class OutlineLayersTest {
  @TempDir Path folder;

  @Test
  void reportsTheLayersAndWhyOneDoesNotMatch() throws IOException {
    ModelProto.Builder model = Models.load(Quern.example("encoder.onnx")).toBuilder();
    model.getGraphBuilder().getNodeBuilderList().stream()
        .filter(node -> node.getOutput(0).equals("active3"))
        .forEach(node -> node.setOpType("Tanh").setName("<odd>"));
    Models.save(folder.resolve("in/odd.onnx"), model);

    Path out = layers(folder.resolve("in"), "--rewrite");

    assertThat(blocks(out)).isEqualTo(Map.of("odd", "5x21>1 "));
    assertThat(Quern.table(out, "ops").count()).isEqualTo(model.getGraph().getNodeCount());
    assertThat(out.resolve("report.html"))
        .content()
        .contains("Layers of odd", "&lt;odd&gt;", "It is Tanh, where the block has Relu.");
  }

  @Test
  void depthOutlinesInsideTheLayersAndNeedsThem() {
    Path out = layers(Quern.example("encoder.onnx"), "--depth", "2");
    assertThat(blocks(out).get("encoder")).startsWith("6x21>1 ").isNotEqualTo("6x21>1 ");
    Quern.run("outline", "--input", Quern.example("encoder.onnx"), "--output", out, "--depth", "2")
        .fails(2, "--depth needs --method layers");
  }

  @Test
  void aMergedModelSaysWhichBodyEachWindowIsIn() {
    ModelProto.Builder model = Models.layers();
    NodeProto.Builder[] nodes =
        model.getGraphBuilder().getNodeBuilderList().toArray(NodeProto.Builder[]::new);
    NodeProto.Builder branch = Models.branch("h3", nodes);
    model.getGraphBuilder().clearNode().addNode(branch);
    Models.save(folder.resolve("in/merged.onnx"), model);

    Path out = layers(folder.resolve("in"));

    Row match = Quern.table(out, "matches").select("starts", "bodies").first();
    assertThat(match.getList(0)).containsExactly(1, 4, 7);
    assertThat(match.getList(1)).hasSize(3).containsOnly("If_0/then_branch");
  }

  @Test
  void publicModelsGiveTheirModulesWithNamesAndWithout() throws IOException {
    Map<String, String> expected = new TreeMap<>();
    Map.of(
            "bert_12", "12x89>1 ",
            "vit_12", "12x88>1 ",
            "llama_32", "32x233>1 ",
            "whisper_6_6", "6x67>1 6x131>1 ",
            "resnet50", "12x10>1 3x12>1 ")
        .forEach(
            (name, blocks) ->
                List.of("named/", "bare/").forEach(at -> expected.put(at + name, blocks)));
    for (String graph : expected.keySet()) {
      String file = Path.of(graph).getFileName() + ".onnx";
      ModelProto.Builder model = Models.load(Shared.path("data/outline/onnx/" + file)).toBuilder();
      if (graph.startsWith("bare/")) {
        model.getGraphBuilder().getNodeBuilderList().forEach(NodeProto.Builder::clearName);
      }
      Models.save(folder.resolve("in/" + graph + ".onnx"), model);
    }

    Path out = layers(folder.resolve("in"));

    assertThat(blocks(out)).isEqualTo(expected);
    List<Row> rows = Quern.table(out, "matches").orderBy("graph", "match").collectAsList();
    List<Row> named = rows.subList(rows.size() / 2, rows.size());
    assertThat(named)
        .extracting(row -> row.<String>getAs("module"))
        .containsExactly(
            "m.encoder.layer",
            "m.model.layers",
            "",
            "",
            "m.encoder.layer",
            "m.encoder.layers",
            "m.decoder.layers");
    assertThat(rows.subList(0, named.size()).stream().map(row -> row.getList(3)))
        .containsExactlyElementsOf(named.stream().map(row -> row.getList(3)).toList());
  }

  private Path layers(Path input, String... options) {
    Path out = folder.resolve("out");
    Quern.run(
            "outline",
            "--input",
            input,
            "--output",
            out,
            "--method",
            "layers",
            "--strict",
            List.of(options))
        .succeeds();
    return out;
  }

  /** Each graph's matches, as calls, length and outputs. */
  private static Map<String, String> blocks(Path out) {
    Map<String, String> blocks = new TreeMap<>();
    for (Row row : Quern.table(out, "matches").orderBy("graph", "match").collectAsList()) {
      blocks.merge(
          row.getString(0),
          "%sx%s>%s "
              .formatted(row.getList(3).size(), row.getInt(2), row.<Integer>getAs("outputs")),
          String::concat);
    }
    return blocks;
  }
}
