/**
 * The tables that Spark SQL reads: Parquet, catalog tables and callers' Datasets. {@code
 * SparkTables} opens a {@code SparkTable}, and {@code FileOrder} numbers its rows as the files
 * order them.
 */
package io.quern.jobs.input.spark;
