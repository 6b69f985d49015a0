package io.quern.jobs.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Numbers and strings packed into bytes, which any Spark serializer moves at the cost of a copy.
 */
final class Packet {
  private static final int MORE = 0x80;
  private static final int BITS = 7;

  private Packet() {}

  static final class Writer {
    private byte[] bytes = new byte[64];
    private int size;

    /** Takes a byte for each 7 bits up to the highest that is set. */
    Writer number(long value) {
      reserve(Long.SIZE / BITS + 1);
      for (; value >>> BITS != 0; value >>>= BITS) {
        bytes[size++] = (byte) (value | MORE);
      }
      bytes[size++] = (byte) value;
      return this;
    }

    Writer bytes(byte[] value) {
      number(value.length);
      reserve(value.length);
      System.arraycopy(value, 0, bytes, size, value.length);
      size += value.length;
      return this;
    }

    Writer text(String value) {
      return bytes(value.getBytes(UTF_8));
    }

    int size() {
      return size;
    }

    /** Gives what was written, and starts again. */
    byte[] take() {
      byte[] written = Arrays.copyOf(bytes, size);
      size = 0;
      return written;
    }

    private void reserve(int more) {
      if (more > bytes.length - size) {
        bytes = Arrays.copyOf(bytes, Math.addExact(size + size / 2, more));
      }
    }
  }

  static final class Reader {
    private final byte[] bytes;
    private int at;

    Reader(byte[] bytes) {
      this(bytes, 0);
    }

    Reader(byte[] bytes, int at) {
      this.bytes = bytes;
      this.at = at;
    }

    boolean hasMore() {
      return at < bytes.length;
    }

    int position() {
      return at;
    }

    long number() {
      long value = 0;
      for (int shift = 0; ; shift += BITS) {
        byte next = bytes[at++];
        value |= (long) (next & (MORE - 1)) << shift;
        if (next >= 0) {
          return value;
        }
      }
    }

    int integer() {
      return Math.toIntExact(number());
    }

    byte[] bytes() {
      int length = integer();
      at += length;
      return Arrays.copyOfRange(bytes, at - length, at);
    }

    /** Passes over what {@link Writer#bytes} wrote. */
    void skipBytes() {
      int length = integer();
      at += length;
    }

    String text() {
      return new String(bytes(), UTF_8);
    }
  }
}
