/**
 * Judges models and features. {@code Metrics} scores predictions, with a {@code Ranking} for each
 * class. {@code Permutation} finds what a model's score owes to each feature. {@code LeakFinder}
 * tries features alone, through {@code SingleFeatures}, and in pairs, on each {@code Trial}. {@code
 * Drift} compares a feature's new rows with its old ones, and {@code RunningScores} scores more
 * rows than fit in memory.
 */
package io.quern.core.judge;
