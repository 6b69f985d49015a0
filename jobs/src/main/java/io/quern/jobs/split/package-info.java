/**
 * The jobs {@code split} and {@code audit}: their API and wiring. The work is in seven packages,
 * each of which uses only those before it.
 *
 * <ol>
 *   <li>{@code spec}: what a run is asked for.
 *   <li>{@code labels}: from the cells of a row to its labels.
 *   <li>{@code time}: the times of rows.
 *   <li>{@code duplicates}: which rows are the same example.
 *   <li>{@code aggregate}: the shuffle that sums rows by group.
 *   <li>{@code score}: how good some folds are, and what leaks between them.
 *   <li>{@code assign}: giving groups and rows their folds. An audit skips it.
 * </ol>
 */
package io.quern.jobs.split;
