package io.quern.jobs.outline.onnx;

import ai.onnx.proto.OnnxMl.ModelProto;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.OnnxGraphs;
import io.quern.jobs.outline.rewrite.OnnxRewriter;
import io.quern.jobs.outline.search.BlockNames;
import io.quern.jobs.outline.search.Finding;
import io.quern.jobs.outline.search.SearchMemory;
import io.quern.jobs.outline.search.Searcher;
import io.quern.jobs.output.OutputFile;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Tasks;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Searches ONNX files. The task that reads a model also rewrites it, and keeps that without its
 * weights. Writing takes those from the file again, so none is cached or shuffled.
 */
public final class OnnxModels {
  private static final Pattern EXTENSION = Pattern.compile("(?i)\\.onnx(\\.\\w+)?$");

  /** One file, with its place among all by falling size. */
  record Model(InputFile file, String graph, int rank) implements Serializable {
    /** Where it is rewritten to, in the output folder. */
    String target() {
      return "models/" + graph + ".onnx";
    }
  }

  /** That models are rewritten, whether their external data will be copied, and how. */
  public record Rewrite(boolean copiesData, OnnxRewriter.Shapes shapes) implements Serializable {}

  private final JobContext context;
  private final List<Model> models = new ArrayList<>();

  public OnnxModels(JobContext context, List<InputFile> files) {
    this.context = context;
    Searcher.requireFewEnough(files.size());
    Map<String, InputFile> byGraph = new HashMap<>();
    for (InputFile file :
        files.stream().sorted(Comparator.comparingLong(InputFile::size).reversed()).toList()) {
      String graph = EXTENSION.matcher(file.name()).replaceFirst("");
      InputFile other = byGraph.put(graph, file);
      if (other != null) {
        throw JobFailure.usage(
            "%s and %s would both be the graph %s. Give a folder or a glob above both as --input, or rename one."
                .formatted(other, file, Texts.quote(graph)));
      }
      models.add(new Model(file, graph, models.size()));
    }
  }

  List<Model> list() {
    return models;
  }

  JavaRDD<Model> spread() {
    return Tasks.each(context, Searcher.deal(context, models)).flatMap(List::iterator);
  }

  public JavaRDD<Finding> search(Searcher searcher, @Nullable Rewrite rewrite) {
    Storage storage = context.storage();
    return spread()
        .map(
            model ->
                searcher.attempt(model.graph(), () -> search(storage, model, searcher, rewrite)));
  }

  private static Finding search(
      Storage storage, Model model, Searcher searcher, @Nullable Rewrite rewrite)
      throws IOException {
    ModelProto proto = OnnxFile.read(storage, model.file());
    if (rewrite != null && rewrite.copiesData()) {
      ExternalData.locations(model.file(), proto); // A bad one makes this graph invalid.
    }
    return SearchMemory.reserve(
        model.graph(),
        OnnxGraphs.nodeCount(proto.getGraph()),
        () -> search(model, proto, searcher, rewrite));
  }

  private static Finding search(
      Model model, ModelProto proto, Searcher searcher, @Nullable Rewrite rewrite)
      throws IOException {
    ModelOutline found = ModelOutline.search(proto, searcher);
    BlockNames names = searcher.names(found.outline());
    Finding finding = searcher.describe(model.graph(), model.rank(), new OnnxSource(found), names);
    if (rewrite == null) {
      return finding;
    }
    OnnxRewriter.Rewritten rewritten = OnnxRewriter.rewrite(found, names, rewrite.shapes());
    for (Finding.Note note : rewritten.notes()) {
      finding = finding.noting(note);
    }
    return finding.rewrittenAs(Weights.without(rewritten.model(), proto).toByteArray());
  }

  /** The files of the models that a search rewrote. */
  public JavaRDD<OutputFile> rewritten(JavaRDD<Finding> findings) {
    Storage storage = context.storage();
    Map<String, Model> byGraph = new HashMap<>();
    models.forEach(model -> byGraph.put(model.graph(), model));
    return findings
        .filter(finding -> !finding.summary().skipped())
        .map(
            finding ->
                file(
                    storage,
                    Objects.requireNonNull(byGraph.get(finding.summary().graph())),
                    finding.rewrite()));
  }

  private static OutputFile file(Storage storage, Model model, byte[] rewrite) {
    return new OutputFile(
        model.target(),
        out ->
            Weights.restored(ModelProto.parseFrom(rewrite), OnnxFile.read(storage, model.file()))
                .writeTo(out));
  }
}
