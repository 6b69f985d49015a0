package io.quern.core.bpe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.core.Cancellation;
import io.quern.core.text.WordList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Learns merges from counted pieces, exactly as Hugging Face's {@code BpeTrainer} does.
 *
 * <p>Ids go to the special tokens, then to the 256 bytes in the order of {@link ByteAlphabet}, then
 * to merged tokens as they are made. Each step takes the pair of neighbours with the highest total
 * count, overlaps included; a tie goes to the smaller left id, then the smaller right id. A merged
 * token that is spelled as a special one keeps that id. Counts are 64 bits.
 *
 * <p>For N bytes of distinct pieces, however they are divided, it takes O(N log N) time and about
 * {@link #bytesNeeded} of memory. The order of the pieces does not matter.
 */
public final class BpeTrainer {
  /** The most bytes of distinct pieces, counting one more for each piece. */
  public static final long MOST_CELLS = (1 << 30) - 64;

  /** Groups are numbered below this. */
  public static final int GROUPS = 256;

  // A cell and two places. Text makes a pair for every three to ten cells.
  private static final int BYTES_PER_CELL = 3 * Integer.BYTES + PairTable.BYTES_PER_PAIR / 2;

  /** Sorts pieces into groups, whose compression is reported apart. It changes no merge. */
  public interface Grouping {
    int of(byte[] text, int from, int to);
  }

  private final List<byte[]> tokens = new ArrayList<>();
  private final Map<String, Integer> specialIds = new HashMap<>();
  private final int[] idOfByte = new int[ByteAlphabet.SIZE];
  private final List<String> specials;

  private BpeTrainer(List<String> specials) {
    this.specials = specials;
    for (String special : specials) {
      if (!canBeSpecial(special) || specialIds.containsKey(special)) {
        throw new IllegalArgumentException("Not a new token: " + special);
      }
      specialIds.put(special, tokens.size());
      tokens.add(special.getBytes(UTF_8));
    }
    for (int value : ByteAlphabet.inOrder()) {
      idOfByte[value] = tokens.size();
      tokens.add(new byte[] {(byte) value});
    }
  }

  /** False for the empty text, and for the spelling of a byte, which has an id already. */
  public static boolean canBeSpecial(String token) {
    return token.length() > 1 || ByteAlphabet.read(token) == null;
  }

  /** The memory for training on pieces of this number and total length, their lists included. */
  public static long bytesNeeded(long pieces, long bytes) {
    return BYTES_PER_CELL * (pieces + bytes) + bytes + 2L * Long.BYTES * pieces;
  }

  /**
   * Stops at {@code size} tokens, or when no pair is left.
   *
   * @param pieces none is empty, and each has a positive count
   * @param specials distinct, and each {@link #canBeSpecial}
   */
  public static Training train(
      List<WordList> pieces, List<String> specials, int size, Grouping grouping) {
    long cells = pieces.stream().mapToLong(list -> (long) list.size() + list.byteCount()).sum();
    if (cells > MOST_CELLS) {
      throw new IllegalArgumentException(cells + " cells are more than " + MOST_CELLS);
    }
    int most = (int) Math.min(size, specials.size() + ByteAlphabet.SIZE + cells);
    return new BpeTrainer(specials).train(new PieceRows(pieces, grouping), most);
  }

  private Training train(PieceRows rows, int size) {
    long[] counts = new long[Math.max(size, tokens.size())];
    long[] bytesByGroup = countBytes(rows, counts);
    long[] joinedByGroup = new long[GROUPS];
    List<Training.Merge> merges = new ArrayList<>();
    List<Training.Stage> stages = new ArrayList<>();
    PairJoiner joiner = new PairJoiner(rows, idOfByte, counts.length);
    PairTable pairs = joiner.pairs();
    long joinedBefore = 0;
    for (int pair; tokens.size() < size && (pair = joiner.best()) != PairQueue.NONE; ) {
      Cancellation.check();
      if (stages.isEmpty() || isRound(tokens.size())) {
        addStage(stages, bytesByGroup, joinedByGroup);
      }
      int left = pairs.left(pair);
      int right = pairs.right(pair);
      int token = tokenOf(left, right);
      merges.add(new Training.Merge(left, right, token, pairs.count(pair)));
      joiner.join(pair, token, joinedByGroup);
      long joined = sum(joinedByGroup) - joinedBefore;
      joinedBefore += joined;
      counts[token] += joined;
      counts[left] -= joined;
      counts[right] -= joined;
    }
    addStage(stages, bytesByGroup, joinedByGroup);
    return new Training(
        specials, tokens, Arrays.copyOf(counts, tokens.size()), merges, bytesByGroup, stages);
  }

  private long[] countBytes(PieceRows rows, long[] counts) {
    long[] byGroup = new long[GROUPS];
    for (int row = 0, at = 0; row < rows.rows(); row++) {
      for (; at < rows.end(row); at++) {
        if (rows.cells[at] != PieceRows.GAP) {
          counts[idOfByte[rows.cells[at]]] += rows.weight(row);
          byGroup[rows.group(row)] += rows.weight(row);
        }
      }
    }
    return byGroup;
  }

  private int tokenOf(int left, int right) {
    byte[] first = tokens.get(left);
    byte[] second = tokens.get(right);
    byte[] joined = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, joined, first.length, second.length);
    Integer special = specialIds.get(ByteAlphabet.spell(joined));
    if (special != null) {
      tokens.set(special, joined);
      return special;
    }
    tokens.add(joined);
    return tokens.size() - 1;
  }

  private void addStage(List<Training.Stage> stages, long[] bytes, long[] joined) {
    long[] left = new long[GROUPS];
    Arrays.setAll(left, group -> bytes[group] - joined[group]);
    stages.removeIf(stage -> stage.size() == tokens.size());
    stages.add(new Training.Stage(tokens.size(), left));
  }

  /** A power of two, or one and a half times one. */
  private static boolean isRound(int size) {
    return size >> Integer.numberOfTrailingZeros(size) <= 3;
  }

  private static long sum(long[] values) {
    long sum = 0;
    for (long value : values) {
      sum += value;
    }
    return sum;
  }
}
