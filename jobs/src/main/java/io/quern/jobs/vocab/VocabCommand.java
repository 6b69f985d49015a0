package io.quern.jobs.vocab;

import io.quern.core.text.Tokenizer;
import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.output.Draft;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.run.JobContext;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = VocabCommand.NAME,
    description = "Counts a corpus's words exactly and gives them Huffman codes.")
public final class VocabCommand extends PublishingCommand {
  static final String NAME = "vocab";

  @Mixin InputOptions input = new InputOptions();
  @Mixin CorpusOptions text = new CorpusOptions();

  @Option(
      names = "--min-count",
      paramLabel = "N",
      description = "Keep words seen at least N times. Default: ${DEFAULT-VALUE}.")
  long minCount = VocabOptions.DEFAULT_MIN_COUNT;

  @Option(
      names = "--max-size",
      paramLabel = "N",
      description = "Keep only the N commonest of those.")
  @Nullable Integer maxSize;

  @Option(
      names = "--tokenizer",
      paramLabel = "NAME",
      description = "whitespace (the default), words or paddle.")
  Tokenizer.Kind tokenizer = Tokenizer.Kind.WHITESPACE;

  @Option(names = "--lowercase", description = "Count words in lower case.")
  boolean lowercase;

  @Option(
      names = "--normalize",
      paramLabel = "FORM",
      description = "Bring text to a Unicode form: nfc or nfkc.")
  Tokenizer.Normalization normalize = Tokenizer.Normalization.NONE;

  @Option(
      names = "--dictionary",
      paramLabel = "FILE",
      description = "Count every word outside this list as <UNK>.")
  @Nullable String dictionary;

  @Option(
      names = "--export",
      split = ",",
      paramLabel = "NAME",
      description = "Also write files for paddle, word2vec or glove.")
  SortedSet<Export> exports = new TreeSet<>();

  /** The rules that a published vocabulary was counted with. */
  static Tokenizer tokenizerOf(PublishedRun run) {
    return tokenizer(
        Tokenizer.Kind.valueOf(run.option("tokenizer").get(0).toUpperCase(Locale.ROOT)),
        !run.option("lowercase").isEmpty(),
        Tokenizer.Normalization.valueOf(run.option("normalize").get(0).toUpperCase(Locale.ROOT)));
  }

  private static Tokenizer tokenizer(
      Tokenizer.Kind kind, boolean lowercase, Tokenizer.Normalization form) {
    Tokenizer rules = Tokenizer.of(kind).normalized(form);
    return lowercase ? rules.lowercased() : rules;
  }

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    VocabOptions.Builder options =
        VocabOptions.builder()
            .minCount(minCount)
            .tokenizer(tokenizer(tokenizer, lowercase, normalize));
    if (maxSize != null) {
      options.maxSize(maxSize);
    }
    InputOptions.Input corpus = input.locate(context, sources);
    InputFile wordList = dictionary == null ? null : sources.file("--dictionary", dictionary);
    return draft -> {
      if (wordList != null) {
        options.dictionary(Dictionary.read(context, wordList, corpus.options()));
      }
      return write(
          context, Vocab.run(context, text.open(corpus, List.of()), options.build()), draft);
    };
  }

  private Outcome write(JobContext context, VocabResult result, Draft draft) throws IOException {
    context.phase("Writing the words");
    draft.write(Vocabulary.TABLE, Vocabulary.SCHEMA, result.vocabulary.rows(context));
    for (Export export : exports) {
      export.write(context, result, name -> draft.create("export/" + name));
    }
    Map<String, Object> summary = result.summary();
    return new Outcome(summary, VocabReport.of(result, summary));
  }
}
