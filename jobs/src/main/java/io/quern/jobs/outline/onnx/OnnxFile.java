package io.quern.jobs.outline.onnx;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.outline.search.InvalidGraph;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads a model through a memory map. Its raw weights stay views of the file, so a model need not
 * fit in the heap, and a search never reads them.
 */
final class OnnxFile {
  private static final ByteString LFS_POINTER =
      ByteString.copyFrom("version https://git-lfs", US_ASCII);

  /** Nodes come first in a file, and a damaged one is read again, on the heap, only this far. */
  private static final int DIAGNOSIS_BYTES = 64 << 20;

  /** From this IR version on, a model must import an operator set. */
  private static final int FIRST_IR_WITH_IMPORTS = 3;

  private OnnxFile() {}

  static ModelProto read(Storage storage, InputFile file) throws IOException {
    if (Storage.isLocal(file.path()) && !file.compressed()) {
      return parse(map(Path.of(Storage.show(file.path()))));
    }
    Path copy = Files.createTempFile("quern", ".onnx");
    try (InputStream in = file.open(storage)) {
      Files.copy(in, copy, REPLACE_EXISTING);
      return parse(map(copy));
    } finally {
      Files.delete(copy);
    }
  }

  private static ByteString map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      if (channel.size() > Integer.MAX_VALUE) {
        throw new InvalidGraph(
            "The file is over ONNX's limit of 2 GiB. Save it with external data.");
      }
      return UnsafeByteOperations.unsafeWrap(
          channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()));
    } catch (AccessDeniedException e) {
      throw JobFailure.badInput(file + " cannot be opened: permission denied.");
    }
  }

  private static ModelProto parse(ByteString bytes) throws IOException {
    if (bytes.startsWith(LFS_POINTER)) {
      throw new InvalidGraph("The file is a Git LFS pointer. Fetch the model with git lfs pull.");
    }
    CodedInputStream in = bytes.newCodedInput();
    in.enableAliasing(true);
    ModelProto model;
    try {
      model = ModelProto.parseFrom(in);
    } catch (InvalidProtocolBufferException e) {
      throw damaged(readableNodes(bytes), e);
    }
    // A file that is cut between two fields parses, and these are the fields that it then lacks.
    if (!model.hasGraph()
        || (model.getIrVersion() >= FIRST_IR_WITH_IMPORTS && model.getOpsetImportCount() == 0)) {
      throw truncated(model.getGraph());
    }
    return model;
  }

  /** A stream, unlike a buffer, is parsed up to the damage before its length is known. */
  private static GraphProto readableNodes(ByteString bytes) throws IOException {
    ModelProto.Builder partial = ModelProto.newBuilder();
    try {
      partial.mergeFrom(bytes.substring(0, Math.min(bytes.size(), DIAGNOSIS_BYTES)).newInput());
    } catch (InvalidProtocolBufferException expected) {
      // What was read before it stays in the builder.
    }
    return partial.getGraph();
  }

  private static InvalidGraph damaged(GraphProto readable, InvalidProtocolBufferException cause) {
    // Protobuf has one exception type for every fault.
    return String.valueOf(cause.getMessage()).contains("too many levels of nesting")
        ? new InvalidGraph(
            "Its If, Loop and Scan bodies nest past the limit of about 30 levels. Flatten them.")
        : truncated(readable);
  }

  private static InvalidGraph truncated(GraphProto readable) {
    int last = readable.getNodeCount() - 1;
    String reached =
        last < 0
            ? "no op can be read"
            : "the last op that can be read is op %s (%s, node %s)"
                .formatted(
                    last,
                    readable.getNode(last).getOpType(),
                    Texts.quote(readable.getNode(last).getName()));
    return new InvalidGraph(
        "The file is truncated or is not an ONNX model: " + reached + ". Copy or export it again.");
  }
}
