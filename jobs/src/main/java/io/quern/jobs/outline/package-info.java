/**
 * The job {@code outline}: its Java API, and the wiring of its stages.
 *
 * <p>Graphs come from {@code onnx} or {@code table}. Each is searched whole by one task, as {@code
 * search} describes, and {@code result} turns what was found into tables and a report.
 */
package io.quern.jobs.outline;
