package io.quern.core.flock;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One flock's code in each row, in 1, 2 or 4 bytes. A flock that is seldom hot stores only its hot
 * rows. Either way, entries 0 to {@code entries() - 1} cover all hot rows in ascending order.
 */
final class Codes implements Serializable {
  private static final long serialVersionUID = 1;

  private static final VarHandle CHARS =
      MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  /** A listed row costs 4 bytes more, and is slower to find, so listing must save about half. */
  private static final int SPARSE_RATIO = 10;

  private final int rows;
  private final int codeCount;
  private final int width;
  private final byte[] values;
  private final int @Nullable [] hotRows;
  private int hot;

  /** All cold, with room for {@code maxHot} calls of {@link #append}. */
  Codes(int rows, int maxHot, int codeCount) {
    this.rows = rows;
    this.codeCount = codeCount;
    width = width(codeCount);
    hotRows = isSparse(rows, maxHot) ? new int[maxHot] : null;
    values = new byte[Math.multiplyExact(width, hotRows == null ? rows : maxHot)];
  }

  static long bytes(long rows, long hot, int codeCount) {
    return isSparse(rows, hot) ? hot * (Integer.BYTES + width(codeCount)) : rows * width(codeCount);
  }

  private static boolean isSparse(long rows, long hot) {
    return hot < rows / SPARSE_RATIO;
  }

  private static int width(int codeCount) {
    return codeCount <= 1 << 8 ? 1 : codeCount <= 1 << 16 ? 2 : 4;
  }

  /** Sets the code of a row that lies after all those set so far. */
  void append(int row, int code) {
    if (code == 0) {
      return;
    }
    int entry = row;
    if (hotRows != null) {
      entry = hot;
      hotRows[entry] = row;
    }
    hot++;
    if (width == 1) {
      values[entry] = (byte) code;
    } else if (width == 2) {
      CHARS.set(values, 2 * entry, (char) code);
    } else {
      INTS.set(values, 4 * entry, code);
    }
  }

  int hot() {
    return hot;
  }

  int entries() {
    return hotRows == null ? rows : hot;
  }

  int rowAt(int entry) {
    return hotRows == null ? entry : hotRows[entry];
  }

  int codeAt(int entry) {
    if (width == 1) {
      return values[entry] & 0xff;
    }
    return width == 2 ? (char) CHARS.get(values, 2 * entry) : (int) INTS.get(values, 4 * entry);
  }

  int codeOf(int row) {
    int entry = hotRows == null ? row : Arrays.binarySearch(hotRows, 0, hot, row);
    return entry < 0 ? 0 : codeAt(entry);
  }

  /** The given rows, which ascend. */
  Codes select(int[] chosen) {
    if (hotRows == null) {
      Codes selected = new Codes(chosen.length, chosen.length, codeCount);
      for (int i = 0; i < chosen.length; i++) {
        selected.append(i, codeAt(chosen[i]));
      }
      return selected;
    }
    Codes selected = new Codes(chosen.length, Math.min(hot, chosen.length), codeCount);
    for (int entry = 0; entry < hot; entry++) {
      int i = Arrays.binarySearch(chosen, hotRows[entry]);
      if (i >= 0) {
        selected.append(i, codeAt(entry));
      }
    }
    return selected;
  }

  /**
   * Moves the rows whose code has 1 in {@code goesLeft} to the front of the ascending range, and
   * the others to {@code right}. Returns where the former end.
   */
  int partition(int[] order, int from, int to, byte[] goesLeft, int[] right) {
    // Sides are looked up first, so that no store waits on a cache miss to learn its address.
    if (hotRows == null) {
      lookUpDense(order, from, to, goesLeft, right);
    } else {
      lookUpSparse(hotRows, order, from, to, goesLeft, right);
    }
    // Each row is written to both parts, which is faster than a branch that cannot be predicted.
    int left = from;
    for (int i = from; i < to; i++) {
      int row = order[i];
      int side = right[i - from];
      order[left] = row;
      right[i - left] = row;
      left += side;
    }
    return left;
  }

  private void lookUpDense(int[] order, int from, int to, byte[] goesLeft, int[] sides) {
    if (width == 1) {
      for (int i = from; i < to; i++) {
        sides[i - from] = goesLeft[values[order[i]] & 0xff];
      }
    } else {
      for (int i = from; i < to; i++) {
        sides[i - from] = goesLeft[codeAt(order[i])];
      }
    }
  }

  private void lookUpSparse(
      int[] listed, int[] order, int from, int to, byte[] goesLeft, int[] sides) {
    for (int i = from, entry = 0; i < to; i++) {
      while (entry < hot && listed[entry] < order[i]) {
        entry++;
      }
      sides[i - from] = goesLeft[entry < hot && listed[entry] == order[i] ? codeAt(entry) : 0];
    }
  }
}
