package io.quern.jobs.input.text;

import java.io.IOException;
import java.io.Reader;

/**
 * Rewrites text whose cells are separated by runs of spaces and tabs, so that one tab separates
 * them. Blanks that start or end a line go, and those in quoted cells stay.
 */
final class BlankRuns extends Reader {
  private static final int NONE = -1;

  private final Reader text;
  private final boolean quotes;
  private final char[] buffer = new char[1 << 13];
  private int at;
  private int end;
  private int held = NONE;
  private boolean lineHasCell;
  private boolean inCell;
  private boolean cellIsQuoted;
  private boolean inQuotes;

  BlankRuns(Reader text, boolean quotes) {
    this.text = text;
    this.quotes = quotes;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count = 0;
    while (count < length) {
      int next = next();
      if (next == NONE) {
        return count == 0 ? NONE : count;
      }
      into[offset + count++] = (char) next;
    }
    return count;
  }

  private int next() throws IOException {
    if (held != NONE) {
      int first = held;
      held = NONE;
      return first;
    }
    while (at < end || fill()) {
      char c = buffer[at++];
      if (inQuotes || (inCell && cellIsQuoted && c == '"')) {
        inQuotes ^= c == '"';
        return c;
      } else if (c == ' ' || c == '\t') {
        inCell = false;
      } else if (c == '\n' || c == '\r') {
        inCell = false;
        lineHasCell = false;
        return c;
      } else {
        return inCell ? c : startCell(c);
      }
    }
    return NONE;
  }

  private char startCell(char first) {
    inCell = true;
    cellIsQuoted = quotes && first == '"';
    inQuotes = cellIsQuoted;
    if (!lineHasCell) {
      lineHasCell = true;
      return first;
    }
    held = first;
    return '\t';
  }

  private boolean fill() throws IOException {
    at = 0;
    end = text.read(buffer);
    return end > 0;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
