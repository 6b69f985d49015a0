/**
 * Finds the repeated subgraphs of a {@link Schedule}.
 *
 * <p>{@link Outliner} is the entry. It gives an {@link Outline}: {@link Match matches} that {@link
 * Validator} has checked against the {@link Wiring}, each with a {@link Signature}. {@link
 * Outlines} does the same for several graphs at once.
 *
 * <p>There are three methods. {@link LayerOutline} hands the graph to the package {@code layers}.
 * {@link BestSearch} anneals a {@link Grammar} by {@link Moves}, rebuilding it with {@link Parser}
 * and {@link PairMerger} over {@link Fingerprints}. {@link PopartSearch} puts {@link
 * MaximalRepeats} through a {@link CandidateQueue} into {@link AcceptedMatches}. {@link
 * Rescheduler} gives the last two other orders to try, and a {@link Budget} bounds their work.
 */
package io.quern.core.subgraph;
