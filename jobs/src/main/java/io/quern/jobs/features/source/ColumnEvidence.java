package io.quern.jobs.features.source;

import io.quern.jobs.input.table.TableRow;
import java.io.Serializable;
import java.util.HashMap;

/**
 * What the cells of one column show that its type does not: that text holds dates, or that codes
 * would be lost as numbers. Evidence from parts of a table merges.
 */
final class ColumnEvidence implements Serializable {
  private static final long serialVersionUID = 1;

  static final double MOSTLY = 0.9;

  /** As many as a category lists. */
  private static final int MOST_SPELLINGS = 1 << 17;

  private final HashMap<Double, String> spellingOfCode = new HashMap<>();
  private boolean codesCollide;
  private long texts;
  private long dates;
  private boolean hasClock;

  /** Takes a cell that is not missing. */
  void add(Object value, TableRow row, int cell) {
    if (value instanceof String text) {
      texts++;
      if (Times.isTime(text)) {
        dates++;
        hasClock |= Times.hasClock(text);
      }
    } else if (value instanceof Double code && !codesCollide) {
      addSpelling(code, ValueReader.withoutPointZero(String.valueOf(row.text(cell))));
    }
  }

  ColumnEvidence merge(ColumnEvidence other) {
    other.spellingOfCode.forEach(this::addSpelling);
    codesCollide |= other.codesCollide;
    texts += other.texts;
    dates += other.dates;
    hasClock |= other.hasClock;
    return this;
  }

  /** How the feature is to be read, given whether the user called it a category. */
  ReadAs reading(Feature feature, boolean declared) {
    if (!declared && dates > MOSTLY * texts) {
      return hasClock ? ReadAs.SECONDS : ReadAs.DAYS;
    }
    return codesCollide ? ReadAs.TEXT : feature.readAs();
  }

  private void addSpelling(Double code, String spelling) {
    String earlier = spellingOfCode.get(code);
    if (earlier == null && spellingOfCode.size() < MOST_SPELLINGS) {
      spellingOfCode.put(code, spelling);
    }
    codesCollide |= earlier != null && !earlier.equals(spelling);
  }
}
