package io.quern.jobs.split.labels;

/** A label cell that cannot be read. The message is a clause, to follow the cell's description. */
final class MalformedCell extends Exception {
  private static final long serialVersionUID = 1;

  MalformedCell(String problem) {
    super(problem);
  }
}
