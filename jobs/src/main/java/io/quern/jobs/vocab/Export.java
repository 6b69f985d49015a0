package io.quern.jobs.vocab;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.core.text.WordList;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.Texts;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOFunction;

/** A vocabulary in the text files that a trainer reads. */
enum Export {
  PADDLE,
  WORD2VEC,
  GLOVE;

  /** What follows the dictionary's name in the names of Paddle's three files. */
  static final List<String> PADDLE_SUFFIXES = List.of("", "_ptable", "_pcode");

  private static final int PADDLE_WIDTH = 40;
  private static final String SENTENCE_END = "</s>";
  private static final int WORD2VEC_LONGEST_WORD = 98;

  /** Creates a file by its name. */
  interface Files extends IOFunction<String, OutputStream> {}

  void write(JobContext context, VocabResult result, Files files) throws IOException {
    switch (this) {
      case PADDLE ->
          paddle(context, result.vocabulary, suffix -> files.apply("paddle/dict" + suffix));
      case WORD2VEC ->
          word2vec(
              context,
              result.vocabulary.words(),
              result.counts.lineFeeds(),
              files.apply("word2vec.vocab"));
      case GLOVE -> glove(result.vocabulary.words(), files.apply("glove.vocab"));
    }
  }

  /** Writes the three files, each created by its suffix. */
  static void paddle(JobContext context, Vocabulary vocabulary, Files files) throws IOException {
    int width = Math.max(PADDLE_WIDTH, vocabulary.longestCode());
    if (width > PADDLE_WIDTH) {
      context.warn(
          "Paddle's tables are %1$d wide, not %2$d, to hold the longest code. Train with max_code_length=%1$d."
              .formatted(width, PADDLE_WIDTH));
    }
    WordList words = vocabulary.words();
    writeCounts(
        files.apply(PADDLE_SUFFIXES.get(0)), "", words, IntStream.range(0, words.size()).toArray());
    writeTable(files.apply(PADDLE_SUFFIXES.get(1)), words, width, vocabulary.tree()::path);
    writeTable(
        files.apply(PADDLE_SUFFIXES.get(2)), words, width, id -> widen(vocabulary.tree().code(id)));
  }

  /** word2vec takes the first line for the sentence end, whose count is that of line feeds. */
  private static void word2vec(JobContext context, WordList words, long lineFeeds, OutputStream out)
      throws IOException {
    int[] others =
        IntStream.range(0, words.size())
            .filter(id -> !words.word(id).equals(SENTENCE_END))
            .toArray();
    long spelledOut =
        IntStream.range(0, words.size()).mapToLong(words::count).sum()
            - IntStream.of(others).mapToLong(words::count).sum();
    long cut = IntStream.of(others).filter(id -> words.length(id) > WORD2VEC_LONGEST_WORD).count();
    if (cut > 0) {
      context.warn(
          "word2vec itself cuts words to %d bytes, and the export has %s longer."
              .formatted(WORD2VEC_LONGEST_WORD, Texts.count(cut, "word")));
    }
    writeCounts(out, SENTENCE_END + " " + (lineFeeds + spelledOut) + "\n", words, others);
  }

  /** GloVe breaks ties by signed bytes, the terminating zero included. */
  private static void glove(WordList words, OutputStream out) throws IOException {
    int[] order = IntStream.range(0, words.size()).toArray();
    IntFunction<byte[]> terminated = id -> Arrays.copyOf(words.utf8(id), words.length(id) + 1);
    IntArrays.mergeSort(
        order,
        (a, b) ->
            words.count(a) != words.count(b)
                ? Long.compare(words.count(b), words.count(a))
                : Arrays.compare(terminated.apply(a), terminated.apply(b)));
    writeCounts(out, "", words, order);
  }

  private static void writeCounts(OutputStream out, String head, WordList words, int[] order)
      throws IOException {
    try (Writer lines = text(out)) {
      lines.write(head);
      for (int id : order) {
        lines.write(words.word(id) + " " + words.count(id) + "\n");
      }
    }
  }

  /** Rarest word first, padded with -1, as Paddle's script writes them. */
  private static void writeTable(
      OutputStream out, WordList words, int width, IntFunction<int[]> row) throws IOException {
    try (Writer lines = text(out)) {
      for (int id = words.size() - 1; id >= 0; id--) {
        int[] values = row.apply(id);
        StringBuilder line = new StringBuilder(words.word(id));
        for (int i = 0; i < width; i++) {
          line.append(i == 0 ? '\t' : ' ').append(i < values.length ? values[i] : -1);
        }
        lines.append(line.append('\n'));
      }
    }
  }

  private static int[] widen(byte[] code) {
    return IntStream.range(0, code.length).map(i -> code[i]).toArray();
  }

  private static Writer text(OutputStream out) {
    return new BufferedWriter(new OutputStreamWriter(out, UTF_8));
  }
}
