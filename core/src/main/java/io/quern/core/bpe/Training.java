package io.quern.core.bpe;

import java.util.List;

/**
 * What {@link BpeTrainer} learned.
 *
 * @param specials the first tokens
 * @param tokens the bytes of each token, by id
 * @param counts how often each token occurs once the pieces are encoded
 * @param stages by rising size: the start, round sizes on the way, and the end
 */
@SuppressWarnings("ArrayRecordComponent")
public record Training(
    List<String> specials,
    List<byte[]> tokens,
    long[] counts,
    List<Merge> merges,
    long[] bytesByGroup,
    List<Stage> stages) {

  /** Two ids, the id that they become, and the pair's count when it was chosen. */
  public record Merge(int left, int right, int token, long count) {}

  /** The tokens that each group's pieces would take, had training stopped at this size. */
  public record Stage(int size, long[] tokensByGroup) {}

  /** A token as {@code tokenizer.json} spells it. */
  public String spelling(int id) {
    return id < specials.size() ? specials.get(id) : ByteAlphabet.spell(tokens.get(id));
  }
}
