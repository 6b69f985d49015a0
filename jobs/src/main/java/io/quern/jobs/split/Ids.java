package io.quern.jobs.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.stream.IntStream;

/** Every group id, numbered from 0. The same text in two group columns is two ids. */
final class Ids implements Serializable {
  private static final long serialVersionUID = 1;

  /** A key is the column's index in one byte, and then the id in UTF-8. */
  private final KeyTable keys = new KeyTable();

  private final String[] columns;

  Ids(Roles roles) {
    columns = roles.idNames().toArray(String[]::new);
  }

  private static byte[] key(int column, byte[] id) {
    byte[] key = new byte[id.length + 1];
    key[0] = (byte) column;
    System.arraycopy(id, 0, key, 1, id.length);
    return key;
  }

  static byte[] key(int column, String id) {
    return key(column, id.getBytes(UTF_8));
  }

  byte[] key(int id) {
    return keys.key(id);
  }

  int add(int column, byte[] id) {
    return keys.add(key(column, id));
  }

  int size() {
    return keys.size();
  }

  int columnCount() {
    return columns.length;
  }

  int column(int id) {
    return keys.key(id)[0];
  }

  int[] ofColumn(int column) {
    return IntStream.range(0, size()).filter(id -> column(id) == column).toArray();
  }

  /** The column's name, or "" where ids are row numbers. */
  String columnName(int column) {
    return columns[column];
  }

  String text(int id) {
    byte[] key = keys.key(id);
    return new String(key, 1, key.length - 1, UTF_8);
  }

  /** The id, with its column where there are several. */
  String qualified(int id) {
    return columns.length == 1 ? text(id) : columns[column(id)] + "=" + text(id);
  }

  /** By column, then by code point. */
  int compare(int one, int other) {
    return keys.compare(one, other);
  }
}
