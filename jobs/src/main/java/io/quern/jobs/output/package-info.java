/**
 * A job's result, from memory to its folder and back.
 *
 * <p>A job describes its {@code Contents} as lazy {@code OutputTable}s and {@code OutputFile}s. An
 * {@code OutputFolder} gives a {@code Draft} to write them in, seals it with a {@code Manifest},
 * and has a {@code Publication} move it in under a {@code FolderLock}. A later job reads an {@code
 * EarlierRun}, which is a {@code PublishedRun} or a {@code HeldRun}.
 */
package io.quern.jobs.output;
