package io.quern.core.bpe;

import io.quern.core.pieces.Splitter;
import java.io.Serializable;
import java.util.List;

/**
 * The steps from a document to its ids, in the order in which they are taken.
 *
 * @param addsPrefixSpace a space is put before each stretch of text that does not start with one
 * @param splitters each cuts the pieces of the one before
 * @param idLimit one more than the highest id
 */
public record BpeTokenizer(
    List<AddedToken> addedTokens,
    List<NormalForm> forms,
    boolean addsPrefixSpace,
    List<Splitter> splitters,
    BpeModel model,
    int idLimit)
    implements Serializable {}
