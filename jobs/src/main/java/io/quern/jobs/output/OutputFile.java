package io.quern.jobs.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URLEncoder;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.CloseShieldOutputStream;

/**
 * A file of a job's result, written when it is published or read.
 *
 * @param name its path relative to the output folder
 * @param content writes the bytes; it may close the stream
 */
public record OutputFile(String name, IOConsumer<OutputStream> content) {
  public OutputFile {
    if (name.isEmpty() || name.startsWith("/") || List.of(name.split("/", -1)).contains("..")) {
      throw new IllegalArgumentException(
          "'%s' is not a path inside the output folder.".formatted(name));
    }
  }

  /** A UTF-8 file. */
  public static OutputFile text(String name, IOConsumer<Writer> content) {
    return new OutputFile(
        name,
        out -> {
          try (Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8))) {
            content.accept(text);
          }
        });
  }

  /**
   * A user's text as one file name. Distinct texts give distinct names, and none leaves its folder.
   */
  public static String safeName(String text) {
    String encoded = URLEncoder.encode(text, UTF_8).replace("*", "%2A");
    return encoded.startsWith(".") ? "%2E" + encoded.substring(1) : encoded;
  }

  /** Writes the content and closes the stream. */
  public void writeTo(OutputStream out) throws IOException {
    try (out) {
      content.accept(CloseShieldOutputStream.wrap(out));
    }
  }

  public byte[] bytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writeTo(bytes);
    return bytes.toByteArray();
  }
}
