package io.quern.core.bpe;

import io.quern.core.text.WordTable;
import it.unimi.dsi.fastutil.ints.IntArrays;

/**
 * Remembers each distinct piece's ids as a <i>code</i>, and forgets all once its memory is spent.
 * Most pieces are up to three ids, which the code holds itself. Any other code is negative, and
 * points into a list of spilled ids:
 *
 * <pre>
 *   | 0 0 | count: 2 | third: 20 | second: 20 | first: 20 |      | 1 | count: 31 | place: 32 |
 * </pre>
 *
 * <p>Before a piece's spilled ids stands the number of its bytes that have no token.
 */
final class PieceCache {
  /** How far past a piece's ids {@link #write} may write. */
  static final int OVERWRITE = 3;

  private static final int ID_BITS = 20;
  private static final int ID_MASK = (1 << ID_BITS) - 1;
  private static final int MOST_PACKED = 3;

  private final WordTable table = new WordTable();
  private final int[] entries = new int[WordTable.BATCH];
  private final PieceMerger merger;
  private final long budget;
  private int[] spilled = new int[1024];
  private int spilledSize;
  private long unknownBytes;

  PieceCache(BpeModel model, long budget) {
    this.merger = new PieceMerger(model);
    this.budget = budget;
  }

  /** Finds the codes of a batch of pieces. Earlier codes may no longer hold. */
  void lookUp(byte[] text, int[] edges, int first, int count, long[] codes) {
    if (bytes() > budget) {
      table.clear();
      spilledSize = 0;
    }
    int known = table.size();
    table.internAll(text, edges, first, count, entries);
    for (int entry = known; entry < table.size(); entry++) {
      int ids = merger.encode(table.key(entry), table.length(entry));
      table.add(entry, code(merger.ids(), ids, merger.unknownBytes()));
    }
    for (int i = 0; i < count; i++) {
      codes[i] = table.value(entries[i]);
    }
  }

  /** The code of one id, until the next look-up. */
  long code(int id) {
    return id <= ID_MASK ? 1L << (MOST_PACKED * ID_BITS) | id : code(new int[] {id}, 1, 0);
  }

  /**
   * Notes where each code's ids start if the first's do at {@code at}, and after those their end,
   * which it returns.
   */
  static int place(long[] codes, int count, int at, int[] starts) {
    for (int i = 0; i < count; i++) {
      long code = codes[i];
      int spills = (int) (code >> 63);
      starts[i] = at;
      at += ((int) (code >>> (MOST_PACKED * ID_BITS)) & ~spills) | (spilledCount(code) & spills);
    }
    starts[count] = at;
    return at;
  }

  /**
   * Writes the ids of codes at their places. All are written as if packed, and the spilled ones
   * again, since a branch for each would often be mispredicted.
   */
  void write(long[] codes, int count, int[] starts, int[] ids) {
    int spills = 0;
    for (int i = 0; i < count; i++) {
      long code = codes[i];
      int at = starts[i];
      ids[at] = (int) code & ID_MASK;
      ids[at + 1] = (int) (code >>> ID_BITS) & ID_MASK;
      ids[at + 2] = (int) (code >>> (2 * ID_BITS)) & ID_MASK;
      entries[spills] = i;
      spills += (int) (code >>> 63);
    }
    // A loop of its own, so that its cache misses overlap and bring the ids too.
    long unknown = 0;
    for (int spill = 0; spill < spills; spill++) {
      unknown += spilled[(int) codes[entries[spill]] - 1];
    }
    unknownBytes += unknown;
    for (int spill = 0; spill < spills; spill++) {
      long code = codes[entries[spill]];
      System.arraycopy(spilled, (int) code, ids, starts[entries[spill]], spilledCount(code));
    }
  }

  private static int spilledCount(long code) {
    return (int) (code >>> 32) & Integer.MAX_VALUE;
  }

  /** In all codes written. */
  long unknownBytes() {
    return unknownBytes;
  }

  long bytes() {
    return table.bytes() + (long) Integer.BYTES * spilledSize;
  }

  private long code(int[] ids, int count, int unknown) {
    if (count <= MOST_PACKED && unknown == 0) {
      long packed = (long) count << (MOST_PACKED * ID_BITS);
      int allBits = 0;
      for (int i = 0; i < count; i++) {
        packed |= (long) ids[i] << (i * ID_BITS);
        allBits |= ids[i];
      }
      if (allBits <= ID_MASK) {
        return packed;
      }
    }
    int place = spilledSize + 1;
    spilledSize = Math.addExact(place, count);
    spilled = IntArrays.grow(spilled, spilledSize);
    spilled[place - 1] = unknown;
    System.arraycopy(ids, 0, spilled, place, count);
    return Long.MIN_VALUE | (long) count << 32 | place;
  }
}
