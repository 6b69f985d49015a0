package io.quern.jobs.input.text;

import io.quern.jobs.input.files.Format;
import io.quern.jobs.input.files.Piece;
import io.quern.jobs.input.files.Pieces;
import io.quern.jobs.input.files.ReadOptions;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one strict pass over a piece of a text table found.
 *
 * <p>A piece is read as if it began at a record. That holds if the piece before it ended outside
 * quotes, so if every piece of a file reads cleanly, all were right. One that fails may only have
 * been cut inside a quoted cell: it is joined to the next and read again.
 */
record PieceProfile(
    Piece piece,
    List<String> names,
    List<ColumnProfile> profiles,
    long rows,
    long skipped,
    RecordReader.Layout layout,
    @Nullable JobFailure failure)
    implements Serializable {

  // After this many joins, the rest of the file is one piece, and its failure is a real one.
  private static final int JOINING_ROUNDS = 3;

  /** The columns that its file's header names, or that its folders do. */
  List<String> headed() {
    Set<String> spare = Set.copyOf(layout.spare());
    return names.stream().filter(name -> !spare.contains(name)).toList();
  }

  /** Profiles all the pieces, and throws the first fault in input order. */
  static List<PieceProfile> of(
      JobContext context, List<Piece> cut, Format format, ReadOptions options, long taskBytes) {
    Storage storage = context.storage();
    Map<Piece, PieceProfile> done = new HashMap<>();
    List<Piece> pieces = cut;
    for (int round = 0; ; round++) {
      List<Piece> unread = pieces.stream().filter(piece -> !done.containsKey(piece)).toList();
      Tasks.collect(
              Tasks.each(context, Pieces.pack(unread, Pieces::cost, taskBytes))
                  .flatMap(List::iterator)
                  .map(piece -> read(storage, piece, format, options)))
          .forEach(found -> done.put(found.piece, found));
      List<PieceProfile> pieceProfiles = pieces.stream().map(done::get).toList();
      PieceProfile failed =
          pieceProfiles.stream().filter(found -> found.failure != null).findFirst().orElse(null);
      if (failed == null || failed.failure == null) {
        return pieceProfiles;
      } else if (failed.piece.endsFile() || format == Format.JSONL) {
        throw failed.failure;
      }
      pieces = joinFailed(pieceProfiles, round >= JOINING_ROUNDS);
    }
  }

  private static List<Piece> joinFailed(List<PieceProfile> pieceProfiles, boolean toEndOfFile) {
    List<Piece> joined = new ArrayList<>();
    for (int i = 0; i < pieceProfiles.size(); i++) {
      Piece piece = pieceProfiles.get(i).piece;
      boolean joining = pieceProfiles.get(i).failure != null;
      while (joining && !piece.endsFile()) {
        piece = new Piece(piece.file(), piece.start(), pieceProfiles.get(++i).piece.end());
        joining = toEndOfFile;
      }
      joined.add(piece);
    }
    return joined;
  }

  private static PieceProfile read(Storage storage, Piece piece, Format format, ReadOptions options)
      throws IOException {
    ColumnPlaces slots = ColumnPlaces.growing();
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
      return new PieceProfile(
          piece, slots.names(), profiles, rows, reader.skipped(), reader.layout(), null);
    } catch (JobFailure failure) {
      return new PieceProfile(
          piece, List.of(), List.of(), 0, 0, RecordReader.Layout.PLAIN, failure);
    }
  }

  private static void grow(List<ColumnProfile> profiles, int size) {
    while (profiles.size() < size) {
      profiles.add(new ColumnProfile());
    }
  }
}
