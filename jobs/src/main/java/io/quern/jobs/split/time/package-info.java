/**
 * The times of rows. {@code TimeColumn} reads a cell as a long on a {@code TimeScale}, which leaves
 * dates to {@code IsoTimes}. {@code Windows} says which times each fold keeps.
 */
package io.quern.jobs.split.time;
