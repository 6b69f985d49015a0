package io.quern.jobs.split;

/** What is refused. Each is well above real use, and keeps a wrong column from filling the heap. */
final class Limits {
  /** Labels and levels together. ICD-10-CM has about 74,000 codes. */
  static final int LABELS = 200_000;

  static final int LABEL_LENGTH = 1_000;

  /** All ids share one array. */
  static final int ID_BYTES = 2_000_000_000;

  static final int FOLDS = 1_000;

  /** Labels times folds, which is the number of rows in the balance table. */
  static final int CELLS = 10_000_000;

  static final int BINS = 1_000;

  /** A rule is a bit of a long, and a group column a byte of an id's key. */
  static final int RULES = 60;

  static final int GROUP_COLUMNS = 60;

  private Limits() {}
}
