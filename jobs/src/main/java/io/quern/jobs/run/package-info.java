/**
 * What every job runs with. {@code JobContext} gives it Spark, {@code Storage} and {@code
 * Progress}; {@code Tasks}, {@code TaskCounters} and {@code Memory} carry work to executors and
 * back within the heap; {@code JobFailure}, {@code Texts} and {@code Secrets} word what goes wrong.
 */
package io.quern.jobs.run;
