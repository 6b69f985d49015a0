/**
 * Judges folds, whoever made them. {@code Scorecard} measures sizes and label balance, and {@code
 * Timeline} when each fold's rows lie. For an audit, {@code GivenFolds} makes both, and asks {@code
 * Leaks}, {@code TimeOrder} and {@code CrossingCopies} for a {@code Verdict} each. {@code
 * FoldReport} puts a page together from {@code BalanceSections} and {@code TimeSections}.
 */
package io.quern.jobs.split.score;
