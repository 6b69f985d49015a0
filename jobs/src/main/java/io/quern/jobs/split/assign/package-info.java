/**
 * Gives groups their folds. {@code Assignment} calls the kernel, under the pins of an {@code
 * EarlierSplit} and the {@code Reservations} of {@code --only}. Its {@code FoldTable} makes the
 * output tables, and sends executors a {@code FoldIndex} to find each row's fold.
 */
package io.quern.jobs.split.assign;
