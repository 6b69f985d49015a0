package io.quern.jobs.input.text;

import io.quern.jobs.input.table.TableRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of a file with the cells that {@code --column} added to it. */
final class JoinedRow extends TableRow {
  private final TableRow own;
  private final TableRow added;
  private final int[] places;

  JoinedRow(TableRow own, TableRow added, int[] places) {
    this.own = own;
    this.added = added;
    this.places = places;
  }

  /**
   * Each column's index among the file's scanned cells, or the complement of that among the added.
   */
  static int[] places(List<String> columns, List<String> added) {
    int[] places = new int[columns.size()];
    for (int column = 0, own = 0; column < places.length; column++) {
      int index = added.indexOf(columns.get(column));
      places[column] = index < 0 ? own++ : ~index;
    }
    return places;
  }

  private TableRow holder(int column) {
    return places[column] < 0 ? added : own;
  }

  private int index(int column) {
    return places[column] < 0 ? ~places[column] : places[column];
  }

  @Override
  public @Nullable Object get(int column) {
    return holder(column).get(index(column));
  }

  @Override
  public @Nullable String text(int column) {
    return holder(column).text(index(column));
  }

  @Override
  public @Nullable Object stored(int column) {
    return holder(column).stored(index(column));
  }

  @Override
  public boolean isJson(int column) {
    return holder(column).isJson(index(column));
  }

  @Override
  public long number() {
    return own.number();
  }

  @Override
  public String source() {
    return own.source();
  }

  @Override
  public long position() {
    return own.position();
  }

  @Override
  public String place() {
    return own.place();
  }

  @Override
  protected int width() {
    return places.length;
  }
}
