/**
 * Searches graphs that are given as a table with one op a row.
 *
 * <p>{@link OpColumns} reads a row, and {@link TableGraphs} brings each graph's rows to one task,
 * in order.
 */
package io.quern.jobs.outline.table;
