/**
 * The jobs on text: {@code vocab}, {@code encode} and {@code paddle-dict}. This package holds their
 * definitions and typed API.
 *
 * <p>All find their text through {@code corpus}. {@code count} counts it on Spark, and {@code
 * words} makes a vocabulary of the counts. {@code encode} turns text into ids.
 */
package io.quern.jobs.vocab;
