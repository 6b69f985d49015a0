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

  /** Writes a code's ids at a place, and returns their end. */
  int write(long code, int[] ids, int at) {
    if (code >= 0) {
      ids[at] = (int) code & ID_MASK;
      ids[at + 1] = (int) (code >>> ID_BITS) & ID_MASK;
      ids[at + 2] = (int) (code >>> (2 * ID_BITS)) & ID_MASK;
      return at + (int) (code >>> (MOST_PACKED * ID_BITS));
    }
    int place = (int) code;
    int count = (int) (code >>> 32) & Integer.MAX_VALUE;
    unknownBytes += spilled[place - 1];
    System.arraycopy(spilled, place, ids, at, count);
    return at + count;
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
