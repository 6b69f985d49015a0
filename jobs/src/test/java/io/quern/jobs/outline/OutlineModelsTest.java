package io.quern.jobs.outline;

import static io.quern.jobs.outline.onnx.Models.layers;
import static io.quern.jobs.outline.onnx.Models.save;
import static io.quern.jobs.outline.onnx.Models.withExternalData;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.quern.jobs.outline.onnx.Models;
import io.quern.jobs.testing.Quern;
import io.quern.testing.Shared;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command on ONNX files. */
class OutlineModelsTest {
  @TempDir Path folder;
  private Path in;
  private Path out;

  @BeforeEach
  void nameFolders() {
    in = folder.resolve("in");
    out = folder.resolve("out");
  }

  @Test
  void readsOnlyTheModelsOfAnExportFolderAndRewritesThem() throws IOException {
    save(in.resolve("onnx/<b>decoder.onnx"), layers());
    try (OutputStream zipped =
        new GZIPOutputStream(Files.newOutputStream(in.resolve("a:b.onnx.gz")))) {
      Files.copy(Quern.example("encoder.onnx"), zipped);
    }
    List.of("config.json", "notes.zip", "tokenizer/vocab.txt")
        .forEach(name -> Quern.write(in.resolve(name), "?"));

    run("--rewrite").succeeds();

    assertThat(Quern.rows(out, "graphs"))
        .hasSize(2)
        .contains(
            "{\"graph\":\"onnx/<b>decoder\",\"ops\":9,\"total\":36.0,\"left\":15.0,\"matches\":1,\"stored\":6}");
    assertThat(Quern.rows(out, "matches"))
        .contains(
            "{\"graph\":\"onnx/<b>decoder\",\"match\":0,\"length\":3,\"starts\":[0,3,6],\"saving\":21.0,\"name\":\"MatMul_Add_Relu_3\",\"module\":\"\",\"inputs\":2,\"outputs\":1,\"bodies\":[\"\",\"\",\"\"]}");
    assertThat(Models.load(out.resolve("models/onnx/<b>decoder.onnx")).getFunctionsCount()).isOne();
    assertThat(Models.load(out.resolve("models/a:b.onnx")).getGraph().getInitializerList())
        .isEqualTo(Models.load(Quern.example("encoder.onnx")).getGraph().getInitializerList());
    assertThat(out.resolve("report.html"))
        .content()
        .contains("&lt;b&gt;decoder", "MatMul_Add_Relu_3")
        .doesNotContain("<b>decoder");
    assertThat(run("--rewrite").succeeds().err()).contains("up to date");
  }

  @Test
  void popartGivesTheReferenceMatchesOfPublicModels() throws IOException {
    in = Shared.path("data/outline/onnx");
    run("--method", "popart").succeeds();

    Map<String, String> found = new TreeMap<>();
    for (Row row : Quern.table(out, "matches").orderBy("graph", "match").collectAsList()) {
      found.merge(
          row.getString(0),
          row.getInt(2) + "@" + row.getList(3).toString().replace(" ", ""),
          String::concat);
    }
    Map<String, String> expected = new TreeMap<>();
    for (String line : Shared.lines("data/outline/expected.jsonl")) {
      JsonNode row = new ObjectMapper().readTree(line);
      for (JsonNode match : row.get("matches")) {
        expected.merge(
            row.get("graph").asText(),
            match.get("length") + "@" + match.get("starts"),
            String::concat);
      }
    }
    assertThat(found).hasSize(12).isEqualTo(expected);
  }

  @Test
  void copiesExternalDataOnceAndNoticesWhenItChanges() {
    save(in.resolve("x/one.onnx"), withExternalData("./data/weights.gz"));
    save(in.resolve("x/two.onnx"), withExternalData("data/weights.gz"));
    save(in.resolve("weightless.onnx"), withExternalData("absent.bin"));
    Quern.write(in.resolve("x/data/weights.gz"), "not unpacked");

    assertThat(run("--rewrite").succeeds().err())
        .contains("External data is absent for 'weightless'");
    assertThat(out.resolve("models/x/data/weights.gz")).hasContent("not unpacked");

    Quern.write(in.resolve("x/data/weights.gz"), "retrained");
    run("--rewrite").fails(2, "weights.gz has changed");
    run("--rewrite", "--external-data", "omit", "--overwrite").succeeds();
    assertThat(out.resolve("models/x").toFile().list())
        .containsExactlyInAnyOrder("one.onnx", "two.onnx");
  }

  @Test
  void neverReadsExternalDataOutsideTheModelsFolder() throws IOException {
    Path outside = Quern.write(folder.resolve("outside.bin"), "private");
    List<String> locations =
        List.of(
            "../outside.bin",
            "a/../../outside.bin",
            "..\\outside.bin",
            outside.toString(),
            outside.toUri().toString(),
            "link.bin",
            "",
            ".");
    for (int index = 0; index < locations.size(); index++) {
      save(in.resolve("bad" + index + ".onnx"), withExternalData(locations.get(index)));
    }
    Files.createSymbolicLink(in.resolve("link.bin"), outside);
    save(in.resolve("good.onnx"), layers());

    run("--rewrite").fails(3, "Graph 'bad", "--external-data omit");
    run("--rewrite", "--skip-invalid").succeeds();

    assertThat(Quern.rows(out, "skipped"))
        .hasSameSizeAs(locations)
        .allMatch(row -> row.contains("inside the model's folder"));
    assertThat(out.resolve("models").toFile().list()).containsExactly("good.onnx");
  }

  @Test
  void followsLinksToWhereTheModelItselfIsKept() throws IOException {
    Files.createDirectories(in);
    Files.createSymbolicLink(
        in.resolve("model.onnx"), save(folder.resolve("blobs/1"), withExternalData("model.data")));
    Files.createSymbolicLink(
        in.resolve("model.data"), Quern.write(folder.resolve("blobs/2"), "weights"));
    run("--rewrite").succeeds();
    assertThat(out.resolve("models/model.data"))
        .hasContent("weights")
        .matches(copy -> !Files.isSymbolicLink(copy));
  }

  @Test
  void refusesFilesThatWouldTakeOneName() {
    Path other = folder.resolve("other");
    save(in.resolve("one.onnx"), withExternalData("weights"));
    save(other.resolve("two.onnx"), withExternalData("weights"));
    Quern.write(in.resolve("weights"), "1");
    Quern.write(other.resolve("weights"), "2");
    run("--input", other, "--rewrite").fails(2, "would both be written to models/weights");

    save(other.resolve("one.onnx"), layers());
    run("--input", other).fails(2, "would both be the graph 'one'");
  }

  @Test
  void namesTheGraphAndTheOpOfEachFault() {
    byte[] whole = layers().build().toByteArray();
    Quern.write(in.resolve("cut.onnx"), Arrays.copyOf(whole, 130));
    save(in.resolve("cut_after_graph.onnx"), layers().clearOpsetImport());
    Quern.write(in.resolve("empty.onnx"), "");
    Quern.write(in.resolve("pointer.onnx"), "version https://git-lfs.github.com/spec/v1\n");
    save(in.resolve("cycle.onnx"), withNode(1, Models.node("Add", "a0 h2", "b0")));
    save(in.resolve("twice.onnx"), withNode(4, Models.node("Add", "a1", "b0")));
    save(in.resolve("weight.onnx"), withNode(8, Models.node("Relu", "b2", "w0")));
    save(
        in.resolve("bytes.onnx"),
        withNode(0, Models.node("Relu", "h0", "a0").addInputBytes(ByteString.fromHex("ff"))));
    NodeProto.Builder deep = Models.node("Relu", "h0", "a0");
    for (int level = 0; level < 40; level++) {
      deep = Models.branch("a0", deep);
    }
    save(in.resolve("deep.onnx"), withNode(0, deep));

    run().fails(3, "Graph '", "--skip-invalid");
    run("--skip-invalid").fails(3, "No graph is valid");
    save(in.resolve("good.onnx"), layers());
    assertThat(run("--skip-invalid").succeeds().err()).contains("Skipped 9 graphs");

    Map<String, String> reasons = new TreeMap<>();
    Quern.table(out, "skipped")
        .collectAsList()
        .forEach(row -> reasons.put(row.getString(0), row.getString(1)));
    Map.of(
            "cut", "the last op that can be read is op 3 (MatMul",
            "cut_after_graph", "truncated",
            "empty", "no op can be read",
            "pointer", "Git LFS",
            "cycle",
                "Node 'to_b0': Op 1 (Add) reads 'h2', which op 5 makes from its output: a cycle",
            "twice", "Op 4 (Add) makes 'b0', which op 1 makes too",
            "weight", "Op 8 (Relu) makes 'w0', which is an input or initializer too",
            "bytes", "not UTF-8",
            "deep", "nest past the limit")
        .forEach((graph, reason) -> assertThat(reasons.get(graph)).contains(reason));
    assertThat(Quern.rows(out, "graphs")).hasSize(1);
  }

  private static ModelProto.Builder withNode(int position, NodeProto.Builder node) {
    ModelProto.Builder model = layers();
    model.getGraphBuilder().setNode(position, node);
    return model;
  }

  private Quern.Run run(Object... options) {
    return Quern.run("outline", "--input", in, "--output", out, List.of(options));
  }
}
