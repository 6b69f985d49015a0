package io.quern.jobs.vocab.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * Text as the UTF-8 that the kernels scan. A lone surrogate, which also marks undecodable input,
 * becomes an invalid byte; Java's own encoder would write a question mark into the word.
 */
final class Utf8 {
  private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");
  private static final int INVALID_BYTE = 0xFF;
  private static final int CHUNK = 1 << 15;

  private Utf8() {}

  static byte[] bytes(String text) {
    byte[] plain = text.getBytes(UTF_8);
    if (text.equals(new String(plain, UTF_8))) {
      return plain;
    }
    ByteArrayOutputStream marked = new ByteArrayOutputStream();
    String[] parts = LONE_SURROGATE.split(text, -1);
    for (int i = 0; i < parts.length; i++) {
      if (i > 0) {
        marked.write(INVALID_BYTE);
      }
      marked.writeBytes(parts[i].getBytes(UTF_8));
    }
    return marked.toByteArray();
  }

  static InputStream stream(Reader text) {
    return new InputStream() {
      private InputStream chunk = InputStream.nullInputStream();

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return current().read(into, offset, length);
      }

      @Override
      public int read() throws IOException {
        return current().read();
      }

      @Override
      public void close() throws IOException {
        text.close();
      }

      private InputStream current() throws IOException {
        if (chunk.available() == 0) {
          char[] chars = new char[CHUNK + 1];
          int count = IOUtils.read(text, chars, 0, CHUNK);
          if (count > 0 && Character.isHighSurrogate(chars[count - 1])) {
            count += IOUtils.read(text, chars, count, 1);
          }
          chunk = new ByteArrayInputStream(bytes(new String(chars, 0, count)));
        }
        return chunk;
      }
    };
  }
}
