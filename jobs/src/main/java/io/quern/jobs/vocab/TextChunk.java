package io.quern.jobs.vocab;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quern.core.text.RunScanner;
import io.quern.jobs.input.files.Piece;
import io.quern.jobs.input.table.TableRow;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataInputStream;

/** A stretch of a corpus inside a task: a piece of a text file, or one record's text. */
sealed interface TextChunk {
  String SKIP_HINT = ", or pass over such words with --skip-invalid";

  /** Starts the scanner on the words that begin in this chunk. */
  Closeable openWords(RunScanner scanner) throws IOException;

  /** The failure for bytes that are not text. */
  JobFailure undecodable() throws IOException;

  record OfFile(Storage storage, Piece piece, Charset charset) implements TextChunk {
    @Override
    public Closeable openWords(RunScanner scanner) throws IOException {
      if (piece.start() == 0 && piece.endsFile()) {
        return openLines(scanner);
      }
      long origin = Math.max(0, piece.start() - RunScanner.LOOK_BACK);
      FSDataInputStream in = piece.file().openStored(storage);
      in.seek(origin);
      scanner.open(in, origin, piece.start(), piece.end());
      return in;
    }

    /** Starts the scanner on the lines that begin in this chunk. */
    Closeable openLines(RunScanner scanner) throws IOException {
      InputStream in =
          charset.equals(UTF_8)
              ? piece.bytes(storage)
              : Utf8.stream(piece.markedText(storage, charset));
      scanner.open(in, piece.firstLineStart(storage), 0, Long.MAX_VALUE);
      return in;
    }

    @Override
    public JobFailure undecodable() throws IOException {
      // The bytes may lie in a line that starts in an earlier piece.
      return Piece.whole(piece.file()).undecodable(storage, charset, SKIP_HINT);
    }
  }

  /** The text is the row's first cell. */
  record OfRecord(TableRow row) implements TextChunk {
    @Override
    public Closeable openWords(RunScanner scanner) {
      InputStream in = new ByteArrayInputStream(Utf8.bytes(Objects.toString(row.text(0), "")));
      scanner.open(in, 0, 0, Long.MAX_VALUE);
      return in;
    }

    @Override
    public JobFailure undecodable() {
      return row.bad("the text holds half of a surrogate pair. Mend it" + SKIP_HINT + ".");
    }
  }
}
