package io.quern.jobs.split.duplicates;

import io.quern.jobs.run.Varints;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds equal rows that lie on different <em>sides</em>: in different units for a split, and in
 * different folds for an audit. Only those leave the reducers.
 *
 * <pre>
 * to a reducer   = (high low copy)...       the fingerprint's halves, of 8 bytes each
 * to the driver  = repeats (count copy...)...
 * copy           = side detail
 * </pre>
 */
public final class Copies {
  /** A row's side, and what else its sender wants to have back. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Copy(byte[] side, byte[] detail) {}

  private final List<byte[]> packets;

  /** Takes what {@link #match} gave. */
  public Copies(List<byte[]> packets) {
    this.packets = packets;
  }

  /** Adds a row to the block of its reducer, and returns the bytes added. */
  public static int send(Fingerprint print, Copy copy, Varints.Writer[] blocks) {
    Varints.Writer block = blocks[(int) (((print.low() >>> 32) * blocks.length) >>> 32)];
    int before = block.size();
    return block
            .fixed(print.high())
            .fixed(print.low())
            .bytes(copy.side())
            .bytes(copy.detail())
            .size()
        - before;
  }

  /** The work of a reducer. Sorts its rows by fingerprint, in 24 bytes a row beside the blocks. */
  public static byte[] match(List<byte[]> blocks) {
    LongArrayList highs = new LongArrayList();
    LongArrayList lows = new LongArrayList();
    LongArrayList places = new LongArrayList();
    for (int block = 0; block < blocks.size(); block++) {
      for (Varints.Reader in = new Varints.Reader(blocks.get(block)); in.hasMore(); ) {
        highs.add(in.fixed());
        lows.add(in.fixed());
        places.add((long) block << 32 | in.position());
        in.skipBytes();
        in.skipBytes();
      }
    }
    long[][] rows = {highs.toLongArray(), lows.toLongArray(), places.toLongArray()};
    LongArrays.radixSort(rows);
    Varints.Writer sets = new Varints.Writer();
    long repeats = 0;
    for (int start = 0, end = 1; start < highs.size(); end++) {
      if (end == highs.size() || rows[0][end] != rows[0][start] || rows[1][end] != rows[1][start]) {
        if (end - start > 1) {
          repeats += end - start - 1;
          writeIfCrossing(
              Arrays.stream(rows[2], start, end)
                  .mapToObj(
                      place ->
                          read(new Varints.Reader(blocks.get((int) (place >>> 32)), (int) place)))
                  .toList(),
              sets);
        }
        start = end;
      }
    }
    return new Varints.Writer().number(repeats).drain(sets).take();
  }

  private static void writeIfCrossing(List<Copy> copies, Varints.Writer out) {
    if (copies.stream().anyMatch(copy -> !Arrays.equals(copy.side(), copies.get(0).side()))) {
      out.number(copies.size());
      copies.forEach(copy -> out.bytes(copy.side()).bytes(copy.detail()));
    }
  }

  private static Copy read(Varints.Reader in) {
    return new Copy(in.bytes(), in.bytes());
  }

  /** The rows that repeat another, on whatever side. The first of each set is not counted. */
  public long repeats() {
    return packets.stream().mapToLong(packet -> new Varints.Reader(packet).number()).sum();
  }

  /** Gives each set of equal rows that has several sides, in no fixed order. */
  public void forEachSet(Consumer<List<Copy>> action) {
    for (byte[] packet : packets) {
      Varints.Reader in = new Varints.Reader(packet);
      in.number();
      while (in.hasMore()) {
        action.accept(Stream.generate(() -> read(in)).limit(in.integer()).toList());
      }
    }
  }
}
