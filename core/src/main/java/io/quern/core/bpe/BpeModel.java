package io.quern.core.bpe;

import io.quern.core.text.WordIds;
import io.quern.core.text.WordList;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A vocabulary and its ranked merges, as tables for look-up. Immutable. */
public final class BpeModel implements Serializable {
  private static final long serialVersionUID = 1;

  /** In place of an id. */
  public static final int NONE = -1;

  /** Above every merge. */
  static final long NO_MERGE = Long.MAX_VALUE;

  private static final long EMPTY = -1;

  /**
   * How a model treats what is rare.
   *
   * @param ignoresMerges a piece that is a token is that token, whatever the merges would give
   * @param unknownId stands for a byte that has no token; with {@link #NONE} the byte is dropped
   * @param fusesUnknown a run of such bytes gets one id
   */
  public record Rules(boolean ignoresMerges, int unknownId, boolean fusesUnknown) {
    public static final Rules PLAIN = new Rules(false, NONE, false);
  }

  private final int[] idOfByte = new int[ByteAlphabet.SIZE];

  // Open addressing: left << 32 | right, then rank << 32 | joined id.
  private final long[] merges;
  private final int shift;

  private final @Nullable WordIds wholePieces;
  private final int[] wholeIds;
  private final int unknownId;
  private final boolean fusesUnknown;

  /**
   * @param vocabulary ids by spelling
   * @param ranked the two spellings of each merge; of a repeated one the last counts
   * @throws IllegalArgumentException if a merge takes or gives a token outside the vocabulary
   */
  public BpeModel(Map<String, Integer> vocabulary, List<List<String>> ranked, Rules rules) {
    Arrays.setAll(
        idOfByte, value -> vocabulary.getOrDefault(ByteAlphabet.spell((byte) value), NONE));
    int slots = 4 * Integer.highestOneBit(Math.max(1, ranked.size()));
    shift = Long.SIZE - Integer.numberOfTrailingZeros(slots);
    merges = new long[2 * slots];
    for (int slot = 0; slot < merges.length; slot += 2) {
      merges[slot] = EMPTY;
      merges[slot + 1] = NO_MERGE;
    }
    for (int rank = 0; rank < ranked.size(); rank++) {
      String left = ranked.get(rank).get(0);
      String right = ranked.get(rank).get(1);
      long pair = (long) id(vocabulary, left) << 32 | id(vocabulary, right);
      int slot = slot(pair);
      merges[slot] = pair;
      merges[slot + 1] = (long) rank << 32 | id(vocabulary, left + right);
    }

    WordList whole = new WordList();
    if (rules.ignoresMerges()) {
      vocabulary.forEach(
          (token, id) -> {
            byte[] bytes = ByteAlphabet.read(token);
            if (bytes != null && bytes.length > 0) {
              whole.add(bytes, 0, bytes.length, id);
            }
          });
    }
    wholePieces = rules.ignoresMerges() ? new WordIds(whole) : null;
    wholeIds = Arrays.stream(whole.counts()).mapToInt(id -> (int) id).toArray();
    unknownId = rules.unknownId();
    fusesUnknown = rules.fusesUnknown();
  }

  int idOfByte(byte value) {
    return idOfByte[value & 0xFF];
  }

  /** The merge of two ids as {@code rank << 32 | joined id}, or {@link #NO_MERGE}. */
  long merge(int left, int right) {
    return merges[slot((long) left << 32 | right) + 1];
  }

  /** The id of a piece that is to be taken whole, or {@link #NONE}. */
  int wholeId(byte[] piece, int length) {
    int index = wholePieces == null ? NONE : wholePieces.find(piece, length);
    return index < 0 ? NONE : wholeIds[index];
  }

  int unknownId() {
    return unknownId;
  }

  boolean fusesUnknown() {
    return fusesUnknown;
  }

  private int slot(long pair) {
    int slot = 2 * (int) ((pair * 0x9E3779B97F4A7C15L) >>> shift);
    while (merges[slot] != pair && merges[slot] != EMPTY) {
      slot = (slot + 2) & (merges.length - 1);
    }
    return slot;
  }

  private static int id(Map<String, Integer> vocabulary, String token) {
    Integer id = vocabulary.get(token);
    if (id == null) {
      throw new IllegalArgumentException(
          "a merge needs the token \"" + token + "\", which is not in the vocabulary");
    }
    return id;
  }
}
