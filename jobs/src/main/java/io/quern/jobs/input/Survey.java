package io.quern.jobs.input;

import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import io.quern.jobs.run.Tasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one strict pass over a piece of a text table found.
 *
 * <p>A piece is read as if it began at a record. That holds if the piece before it ended outside
 * quotes, so if every piece of a file reads cleanly, all were right. One that fails may only have
 * been cut inside a quoted cell: it is joined to the next and read again.
 */
record Survey(
    Piece piece,
    List<String> names,
    List<ColumnProfile> profiles,
    long rows,
    long skipped,
    int titleLines,
    @Nullable JobFailure failure)
    implements Serializable {

  // After this many joins, the rest of the file is one piece, and its failure is a real one.
  private static final int JOINING_ROUNDS = 3;

  /** Surveys all the pieces, and throws the first fault in input order. */
  static List<Survey> of(
      JobContext context, List<Piece> cut, Format format, ReadOptions options, long taskBytes) {
    Storage storage = context.storage();
    Map<Piece, Survey> done = new HashMap<>();
    List<Piece> pieces = cut;
    for (int round = 0; ; round++) {
      List<Piece> unread = pieces.stream().filter(piece -> !done.containsKey(piece)).toList();
      Tasks.collect(
              Tasks.each(context, Pieces.pack(unread, Pieces::cost, taskBytes))
                  .flatMap(List::iterator)
                  .map(piece -> read(storage, piece, format, options)))
          .forEach(survey -> done.put(survey.piece, survey));
      List<Survey> surveys = pieces.stream().map(done::get).toList();
      Survey failed =
          surveys.stream().filter(survey -> survey.failure != null).findFirst().orElse(null);
      if (failed == null || failed.failure == null) {
        return surveys;
      } else if (failed.piece.endsFile() || format == Format.JSONL) {
        throw failed.failure;
      }
      pieces = joinFailed(surveys, round >= JOINING_ROUNDS);
    }
  }

  private static List<Piece> joinFailed(List<Survey> surveys, boolean toEndOfFile) {
    List<Piece> joined = new ArrayList<>();
    for (int i = 0; i < surveys.size(); i++) {
      Piece piece = surveys.get(i).piece;
      boolean joining = surveys.get(i).failure != null;
      while (joining && !piece.endsFile()) {
        piece = new Piece(piece.file(), piece.start(), surveys.get(++i).piece.end());
        joining = toEndOfFile;
      }
      joined.add(piece);
    }
    return joined;
  }

  private static Survey read(Storage storage, Piece piece, Format format, ReadOptions options)
      throws IOException {
    Slots slots = Slots.growing();
    List<ColumnProfile> profiles = new ArrayList<>();
    long rows = 0;
    try (RecordReader reader = PieceRecords.open(storage, piece, format, options, slots)) {
      for (@Nullable Object[] cells = reader.next(); cells != null; cells = reader.next()) {
        grow(profiles, cells.length);
        for (int slot = 0; slot < cells.length; slot++) {
          Object cell = cells[slot];
          if (cell != null) {
            profiles.get(slot).add(cell, reader, piece);
          }
        }
        rows++;
      }
      grow(profiles, slots.names().size());
      return new Survey(
          piece, slots.names(), profiles, rows, reader.skipped(), reader.titleLines(), null);
    } catch (JobFailure failure) {
      return new Survey(piece, List.of(), List.of(), 0, 0, 0, failure);
    }
  }

  private static void grow(List<ColumnProfile> profiles, int size) {
    while (profiles.size() < size) {
      profiles.add(new ColumnProfile());
    }
  }
}
