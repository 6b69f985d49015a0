/**
 * The jobs on text. Each reads a {@code Corpus} as {@code TextChunk}s. {@code vocab} and {@code
 * paddle-dict} sum {@code WordCounts} from {@code CountingTask}s and make them {@code CodedWords};
 * {@code encode} runs an {@code EncodingTask} under a {@code WordEncoding}.
 */
package io.quern.jobs.vocab;
