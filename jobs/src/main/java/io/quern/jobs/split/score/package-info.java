/**
 * Judges folds, whoever made them. {@code Scorecard} measures sizes and label balance, and {@code
 * Leaks} finds ids in several folds. {@code GivenFolds} makes both for the folds that came with a
 * table, and {@code FoldReport} draws them.
 */
package io.quern.jobs.split.score;
