/**
 * The tables that Spark SQL reads: Parquet, catalog tables and callers' Datasets. {@code
 * SparkTables} opens a {@code SparkTable}, and {@code FileOrder} numbers its rows as the files
 * order them. {@code FixedOrder} marks the rows that have an order without files, and {@code
 * NumberedColumn} adds a column to those.
 */
package io.quern.jobs.input.spark;
