package io.quern.core.pieces;

import io.quern.core.text.WordList;
import io.quern.core.text.WordTable;

/** Counts the pieces of documents, exactly and in 64 bits, in O(bytes) expected time. */
public final class PieceCounter {
  private final WordTable table = new WordTable();
  private final Spans pieces = new Spans();
  private final int[] entries = new int[WordTable.BATCH];
  private final Splitter splitter;

  public PieceCounter(PiecePattern pattern) {
    splitter = pattern.splitter();
  }

  /** Counts the reader's current parts. */
  public void add(DocumentReader reader) {
    Spans parts = reader.parts();
    pieces.clear();
    for (int part = 0; part < parts.size(); part++) {
      splitter.split(reader.buffer(), parts.from(part), parts.to(part), pieces);
    }
    for (int first = 0; first < pieces.size(); first += WordTable.BATCH) {
      int count = Math.min(WordTable.BATCH, pieces.size() - first);
      table.internAll(reader.buffer(), pieces.edges(), first, count, entries);
      for (int i = 0; i < count; i++) {
        table.add(entries[i], 1);
      }
    }
  }

  /** The memory in use; growing can take up to twice as much again for a moment. */
  public long bytes() {
    return table.bytes();
  }

  /** Deals the counts into buckets by a hash of the piece, and forgets them. */
  public WordList[] drain(int buckets) {
    WordList[] lists = WordList.buckets(buckets);
    for (int entry = 0; entry < table.size(); entry++) {
      WordList.deal(lists, table.key(entry), table.length(entry), table.value(entry));
    }
    table.clear();
    return lists;
  }
}
