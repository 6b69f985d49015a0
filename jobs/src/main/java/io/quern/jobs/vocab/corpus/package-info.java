/**
 * Finds the text in a job's input. A {@link io.quern.jobs.vocab.corpus.Corpus} is plain files or a
 * column, and gives each task its {@link io.quern.jobs.vocab.corpus.TextChunk}s. They start the
 * kernels' scanners.
 */
package io.quern.jobs.vocab.corpus;
