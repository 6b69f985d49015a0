/**
 * Counts a corpus exactly. Each {@code CountingTask} fills one table and hands it on in blocks;
 * {@link io.quern.jobs.vocab.count.WordCounts} sums them and brings what is kept to the driver.
 */
package io.quern.jobs.vocab.count;
