/**
 * Finds the text in a job's input. A {@link io.quern.jobs.vocab.corpus.Corpus} is plain files or a
 * column, and gives each task its {@link io.quern.jobs.vocab.corpus.TextChunk}s. A {@link
 * io.quern.jobs.vocab.corpus.ChunkCursor} takes a kernel through them.
 */
package io.quern.jobs.vocab.corpus;
