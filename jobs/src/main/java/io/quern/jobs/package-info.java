/**
 * The doors to the jobs in {@code Jobs}: {@link io.quern.jobs.Main} for the command, and {@link
 * io.quern.jobs.Quern} for Spark programs.
 */
package io.quern.jobs;
