package io.quern.jobs.outline.search;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.quern.core.subgraph.Schedule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One row of an op table. Shuffles and caches hold it as bytes.
 *
 * @param sequence its two ends, or nothing
 * @param fault why the row cannot be read, or ""; it travels to the task that has the graph
 */
public record OpRow(
    String kind,
    float value,
    List<String> inputs,
    List<String> outputs,
    List<String> exported,
    List<Integer> sequence,
    String fault) {

  /** Most ops fit; the default buffer would be cleared for each at 30 times the size. */
  private static final int BUFFER_BYTES = 128;

  static OpRow at(Schedule schedule, int position) {
    return new OpRow(
        schedule.kind(position),
        schedule.value(position),
        schedule.inputs(position),
        schedule.outputs(position),
        schedule.exported(position),
        List.of(),
        "");
  }

  public static OpRow unreadable(String fault) {
    return new OpRow("", 0, List.of(), List.of(), List.of(), List.of(), fault);
  }

  public void addTo(Schedule.Builder builder) {
    builder.add(kind, value, inputs, outputs);
    exported.forEach(builder::export);
    if (!sequence.isEmpty()) {
      builder.sequence(sequence.get(0), sequence.get(1));
    }
  }

  public byte[] pack() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);
    try {
      out.writeStringNoTag(kind);
      out.writeFloatNoTag(value);
      for (List<?> list : List.of(inputs, outputs, exported, sequence)) {
        out.writeUInt32NoTag(list.size());
        for (Object item : list) {
          out.writeStringNoTag(item.toString());
        }
      }
      out.writeStringNoTag(fault);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static OpRow unpack(byte[] bytes) {
    CodedInputStream in = CodedInputStream.newInstance(bytes);
    try {
      return new OpRow(
          in.readString(),
          in.readFloat(),
          strings(in),
          strings(in),
          strings(in),
          strings(in).stream().map(Integer::valueOf).toList(),
          in.readString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> strings(CodedInputStream in) throws IOException {
    List<String> strings = new ArrayList<>();
    for (int left = in.readUInt32(); left > 0; left--) {
      strings.add(in.readString());
    }
    return strings;
  }
}
