package io.quern.jobs.input.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.quern.jobs.input.files.Format;
import io.quern.jobs.input.files.InputFile;
import io.quern.jobs.input.files.LineReader;
import io.quern.jobs.input.files.Piece;
import io.quern.jobs.input.files.ReadOptions;
import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Texts;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Where a file's header is and how its cells are separated.
 *
 * <p>The header is the first line that holds the most of the columns that the user named, with
 * lines of several cells ahead of lines of one. Its delimiter is the one that gives it most cells.
 *
 * @param width the header's cells, trailing empty ones too
 * @param firstRowWidth the same for the row below it
 */
record CsvHeader(char delimiter, int titleLines, List<String> names, int width, int firstRowWidth) {
  private static final int MOST_TITLE_LINES = 50;
  private static final int SMALL_SAMPLE = 1 << 16;
  private static final int LARGE_SAMPLE = 1 << 23;
  private static final int SAMPLE_GROWTH = 4;

  /** The header, or nothing for a blank file. */
  static Optional<CsvHeader> find(
      Storage storage, InputFile file, Format format, ReadOptions options) throws IOException {
    String sample = sample(storage, file, options);
    if (sample.isBlank()) {
      return Optional.empty();
    }
    if (sample.indexOf('\0') >= 0) {
      throw JobFailure.badInput(
          "%s holds NUL bytes, so it is not %s text. If it is UTF-16, give --encoding UTF-16LE."
              .formatted(file, options.encoding()));
    }
    List<Character> usual =
        format == Format.TSV ? List.of('\t', ',', ';', '|') : List.of(',', ';', '\t', '|');
    List<Character> delimiters = options.delimiter() == null ? usual : List.of(options.delimiter());
    CsvHeader best = null;
    long bestScore = -1;
    for (int line = 0; line <= MOST_TITLE_LINES; line++) {
      for (char delimiter : delimiters) {
        CsvHeader candidate = at(sample, line, delimiter, options).orElse(null);
        long score = candidate == null ? -1 : candidate.score(options.named());
        if (score > bestScore
            || (score == bestScore
                && best != null
                && candidate != null
                && candidate.widens(best))) {
          best = candidate;
          bestScore = score;
        }
      }
      if (best != null
          && best.names.size() > 1
          && ColumnNames.allFound(best.names, options.named())) {
        break;
      }
    }
    if (best == null) {
      throw JobFailure.badInput(
          file + " has no header line that can be read. Check the quotes in its first line.");
    }
    return Optional.of(best.withDistinctNames(file));
  }

  static CsvReader.CsvReaderBuilder parser(char delimiter, ReadOptions options) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .quoteCharacter(options.quotes() ? '"' : '\uFFFF') // A noncharacter: no text holds it.
        .trimWhitespacesAroundQuotes(true)
        .allowUnclosedQuote(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(LineReader.LONGEST_LINE);
  }

  /** The start of the file: enough for any titles, the header and a row. */
  private static String sample(Storage storage, InputFile file, ReadOptions options)
      throws IOException {
    for (int size = SMALL_SAMPLE; ; size *= SAMPLE_GROWTH) {
      // Bytes that cannot be decoded are reported, with their line, when the rows are read.
      try (Reader text = Piece.whole(file).markedText(storage, options.charset())) {
        char[] start = new char[size];
        String sample = new String(start, 0, IOUtils.read(text, start));
        if (sample.length() < size
            || size >= LARGE_SAMPLE
            || sample.lines().count() > MOST_TITLE_LINES + 2) {
          if (sample.lines().limit(1).anyMatch(Piece::isMarked) && !options.skipInvalid()) {
            throw Piece.whole(file).undecodable(storage, options.charset(), "");
          }
          return sample;
        }
      }
    }
  }

  private static Optional<CsvHeader> at(
      String sample, int line, char delimiter, ReadOptions options) throws IOException {
    CsvRecordHandler handler = CsvRecordHandler.of(limits -> limits.maxFields(LARGE_SAMPLE));
    List<String> cells = List.of();
    int firstRowWidth = 0;
    try (CsvReader<CsvRecord> records =
        parser(delimiter, options).skipEmptyLines(false).build(handler, new StringReader(sample))) {
      records.skipLines(line);
      for (CsvRecord record : records) {
        boolean blank = record.getFields().stream().allMatch(String::isBlank);
        if (cells.isEmpty() && blank) {
          break;
        } else if (cells.isEmpty()) {
          cells = record.getFields();
        } else if (!blank) {
          firstRowWidth = record.getFieldCount();
          break;
        }
      }
    } catch (CsvParseException e) {
      // Not this delimiter, or a fault in the first row, which reading the rows reports.
    }
    List<String> names = new ArrayList<>(cells.stream().map(CsvRecords::trim).toList());
    while (!names.isEmpty() && names.get(names.size() - 1).isEmpty()) {
      names.remove(names.size() - 1);
    }
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(new CsvHeader(delimiter, line, names, cells.size(), firstRowWidth));
  }

  private long score(List<String> named) {
    // Excel's "sep=;" line is a title.
    return names.get(0).startsWith("sep=")
        ? 0
        : 2 * ColumnNames.countFound(names, named) + (names.size() > 1 ? 1 : 0);
  }

  private boolean widens(CsvHeader other) {
    return titleLines == other.titleLines && width > other.width;
  }

  /** Names the unnamed columns, such as the index that pandas writes, and refuses duplicates. */
  private CsvHeader withDistinctNames(InputFile file) {
    List<String> distinct = new ArrayList<>();
    Set<String> keys = new HashSet<>();
    for (String name : names) {
      String given = StringUtils.defaultIfEmpty(name, "column_" + (distinct.size() + 1));
      if (!keys.add(ColumnNames.key(given))) {
        throw JobFailure.badInput(
            "%s, line %d: the header names the column %s twice. Rename one of them."
                .formatted(file, titleLines + 1, Texts.quote(given)));
      }
      distinct.add(given);
    }
    return new CsvHeader(delimiter, titleLines, distinct, width, firstRowWidth);
  }
}
