package io.quern.jobs.vocab;

import io.quern.core.text.Tokenizer;
import io.quern.jobs.entry.JobDefinition;
import io.quern.jobs.entry.Outcome;
import io.quern.jobs.entry.Sources;
import io.quern.jobs.input.Input;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.option.Option;
import io.quern.jobs.option.Options;
import io.quern.jobs.output.EarlierRun;
import io.quern.jobs.output.OutputTable;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.vocab.corpus.CorpusOptions;
import io.quern.jobs.vocab.count.WordCounts;
import io.quern.jobs.vocab.words.CodedWords;
import io.quern.jobs.vocab.words.Dictionary;
import io.quern.jobs.vocab.words.Export;
import io.quern.jobs.vocab.words.Vocabulary;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Counts a corpus's words exactly and gives them Huffman codes. Executors count and sum; the driver
 * holds only the kept words and their tree.
 */
public final class VocabDefinition implements JobDefinition {
  static final String NAME = "vocab";

  static final Option<Long> MIN_COUNT =
      Option.longInteger("min-count", "Keep words seen at least N times.")
          .must("not be negative", count -> count >= 0)
          .withDefault(5L);
  static final Option<Integer> MAX_SIZE =
      Option.integer("max-size", "Keep only the N commonest of those.")
          .must("be at least 1", words -> words >= 1);
  static final Option<Tokenizer.Kind> TOKENIZER =
      Option.choice("tokenizer", Tokenizer.Kind.class, "Where words begin and end.")
          .withDefault(Tokenizer.Kind.WHITESPACE);
  static final Option<Boolean> LOWERCASE = Option.flag("lowercase", "Count words in lower case.");
  static final Option<Tokenizer.Normalization> NORMALIZE =
      Option.choice("normalize", Tokenizer.Normalization.class, "Bring text to a Unicode form.")
          .labelled("FORM")
          .withDefault(Tokenizer.Normalization.NONE);
  static final Option<String> DICTIONARY =
      Option.path("dictionary", "FILE", "Count every word outside this list as <UNK>.")
          .orInHand(Dictionary.Words.class);
  static final Option<Set<Export>> EXPORT =
      Option.choices("export", Export.class, "Also write the files that a trainer reads.");

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "Counts a corpus's words exactly and gives them Huffman codes.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(
        CorpusOptions.TEXT_COLUMN,
        MIN_COUNT,
        MAX_SIZE,
        TOKENIZER,
        LOWERCASE,
        NORMALIZE,
        DICTIONARY,
        EXPORT,
        CorpusOptions.SKIP_INVALID);
  }

  @Override
  public Work prepare(JobContext context, Options options, Sources sources) throws IOException {
    Input input = sources.input();
    InputFile wordList = sources.file(DICTIONARY);
    return () -> {
      Tokenizer tokenizer =
          tokenizer(options.get(TOKENIZER), options.get(LOWERCASE), options.get(NORMALIZE));
      List<String> listed =
          wordList != null
              ? Dictionary.read(context, wordList, input.options())
              : options
                  .inHand(DICTIONARY, Dictionary.Words.class)
                  .map(Dictionary.Words::words)
                  .orElse(null);
      WordCounts counts =
          WordCounts.of(
              context,
              CorpusOptions.open(input, options, List.of()),
              tokenizer,
              listed == null ? null : Dictionary.ids(listed, tokenizer),
              options.get(MIN_COUNT),
              Objects.requireNonNullElse(options.find(MAX_SIZE), Integer.MAX_VALUE));
      CodedWords words = CodedWords.of(context, counts, "--min-count " + options.get(MIN_COUNT));

      Outcome outcome = words.outcome();
      outcome.table(
          OutputTable.onExecutors(
              Vocabulary.TABLE, Vocabulary.SCHEMA, () -> words.vocabulary().rows(context)));
      options.get(EXPORT).forEach(export -> export.files(context, words).forEach(outcome::file));
      return outcome;
    };
  }

  /** The rules that a vocabulary was counted with. */
  static Tokenizer tokenizerOf(EarlierRun run) {
    return tokenizer(run.option(TOKENIZER), run.option(LOWERCASE), run.option(NORMALIZE));
  }

  private static Tokenizer tokenizer(
      Tokenizer.Kind kind, boolean lowercase, Tokenizer.Normalization form) {
    Tokenizer rules = Tokenizer.of(kind).normalized(form);
    return lowercase ? rules.lowercased() : rules;
  }
}
