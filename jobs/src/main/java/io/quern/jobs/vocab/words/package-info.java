/**
 * A vocabulary of words. {@link io.quern.jobs.vocab.words.CodedWords} gives counted words their
 * tree, as a {@link io.quern.jobs.vocab.words.Vocabulary}, and has the summary and the report.
 * {@link io.quern.jobs.vocab.words.Export} writes them for trainers.
 */
package io.quern.jobs.vocab.words;
