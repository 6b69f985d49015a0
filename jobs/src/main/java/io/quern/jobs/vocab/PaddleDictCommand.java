package io.quern.jobs.vocab;

import io.quern.core.text.Tokenizer;
import io.quern.core.text.WordList;
import io.quern.jobs.command.Ending;
import io.quern.jobs.command.JobCommand;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.InputFiles;
import io.quern.jobs.input.ReadOptions;
import io.quern.jobs.output.FileSet;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Progress;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The flags, words, counts and file layout of PaddlePaddle's word2vec script, over {@link Vocab}.
 */
@Command(
    name = "paddle-dict",
    description = "Replaces PaddlePaddle's word2vec preprocess.py, with a true Huffman tree.")
public final class PaddleDictCommand extends JobCommand {
  private static final Pattern SCRIPT_SHARD = Pattern.compile("news\\.en-000(?!00)\\d\\d-of-00100");
  private static final int SCRIPT_SHARDS = 99;

  @Option(
      names = "--data_path",
      required = true,
      paramLabel = "PATH",
      description = "The folder of training text.")
  String dataPath = "";

  @Option(
      names = "--dict_path",
      paramLabel = "FILE",
      description =
          "The dictionary to write, beside FILE_ptable and FILE_pcode. Default: ${DEFAULT-VALUE}.")
  String dictPath = "./dict";

  @Option(
      names = "--freq",
      paramLabel = "N",
      description = "Keep words with a count above N. Default: ${DEFAULT-VALUE}.")
  int freq = 5;

  @Option(
      names = "--with_other_dict",
      arity = "0..1",
      description = "Count the words of --other_dict_path, and all others as <UNK>.")
  boolean withOtherDict;

  @Option(
      names = "--other_dict_path",
      paramLabel = "FILE",
      description = "A word list, one word a line.")
  String otherDictPath = "";

  @Override
  protected String destination() {
    return dictPath;
  }

  @Override
  protected Ending execute(JobContext context, Progress progress) throws IOException {
    if (withOtherDict && otherDictPath.isEmpty()) {
      throw JobFailure.usage("--with_other_dict needs --other_dict_path.");
    } else if (!withOtherDict && !otherDictPath.isEmpty()) {
      context.warn("--other_dict_path is not used without --with_other_dict.");
    }
    Path dict = context.storage().resolve(dictPath);
    List<InputFile> shards = shards(context);
    InputFile wordList =
        withOtherDict
            ? InputFiles.single(context.storage(), "--other_dict_path", otherDictPath)
            : null;
    List<InputFile> read =
        wordList == null ? shards : Stream.concat(shards.stream(), Stream.of(wordList)).toList();

    try (FileSet files =
        FileSet.of(
            context.storage(),
            dict,
            Export.PADDLE_SUFFIXES,
            read.stream().map(InputFile::path).toList())) {
      Corpus corpus = new Corpus.Files(shards, "UTF-8", true);
      VocabResult result =
          wordList == null ? plain(context, corpus) : listed(context, corpus, wordList);
      context.phase("Writing the files");
      Export.paddle(context, result.vocabulary, files::create);
      files.publish();
      return Ending.of(
          0,
          "Wrote %s and its two tables.".formatted(Storage.show(dict)),
          result.summary(),
          context.warnings());
    }
  }

  /**
   * In a folder laid out as the One Billion Word Benchmark, the script reads shards 1 to 99 alone.
   */
  private List<InputFile> shards(JobContext context) throws IOException {
    List<InputFile> all = InputFiles.list(context, List.of(dataPath), List.of());
    List<InputFile> shards =
        all.stream().filter(file -> SCRIPT_SHARD.matcher(file.name()).matches()).toList();
    if (shards.isEmpty()) {
      return all;
    }
    if (shards.size() < all.size()) {
      context.warn(
          "Read only news.en-00001 to 00099, as Paddle's script does, and left %s unread."
              .formatted(Texts.count(all.size() - shards.size(), "file")));
    }
    if (shards.size() < SCRIPT_SHARDS) {
      context.warn(
          "Of the %d shards news.en-00001 to 00099, only %d are there."
              .formatted(SCRIPT_SHARDS, shards.size()));
    }
    return shards;
  }

  private VocabResult plain(JobContext context, Corpus corpus) {
    Tokenizer tokenizer = Tokenizer.of(Tokenizer.Kind.PADDLE);
    return result(
        context,
        tokenizer,
        WordCounts.of(context, corpus, tokenizer, null, freq + 1L, Integer.MAX_VALUE));
  }

  /** The script starts every listed word at 1, so its counts are one too high. */
  private VocabResult listed(JobContext context, Corpus corpus, InputFile wordList)
      throws IOException {
    Tokenizer tokenizer = Tokenizer.of(Tokenizer.Kind.WHITESPACE);
    List<String> listed = Dictionary.read(context, wordList, ReadOptions.DEFAULT.skippingInvalid());
    WordCounts seen =
        WordCounts.of(
            context, corpus, tokenizer, Dictionary.ids(listed, tokenizer), 1, Integer.MAX_VALUE);

    Map<String, Long> counts = new LinkedHashMap<>();
    listed.forEach(word -> counts.put(word, 1L));
    for (int i = 0; i < seen.kept().size(); i++) {
      counts.put(seen.kept().word(i), seen.kept().count(i) + 1);
    }
    WordList kept = new WordList();
    counts.entrySet().stream()
        .filter(word -> word.getValue() > freq)
        .forEach(word -> kept.add(word.getKey(), word.getValue()));
    return result(
        context,
        tokenizer,
        new WordCounts(
            kept.ranked(kept.size()), seen.histogram(), seen.lineFeeds(), seen.skipped()));
  }

  private VocabResult result(JobContext context, Tokenizer tokenizer, WordCounts counts) {
    return Vocab.withTree(context, tokenizer, counts, "--freq " + freq);
  }
}
