/**
 * Gives groups their folds. {@code Assignment} takes them from an {@code EarlierSplit}, then from
 * the {@code Periods} of a run by time, and leaves the rest to {@code Balancing}, which calls the
 * kernel under the {@code Reservations} of {@code --only}. {@code ReturningIds} checks that an
 * earlier run is of this data. The {@code FoldTable} makes the output tables, and sends executors a
 * {@code FoldIndex} and {@code RowFolds} to find each row's fold.
 */
package io.quern.jobs.split.assign;
