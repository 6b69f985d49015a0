/**
 * Cross-validated boosting. {@code TrainingData} is the packed table on the driver, with the {@code
 * RowLabels} of the {@code LabelColumns}. From those come the {@code Target}, the {@code RowGroups}
 * and the {@code RowFolds}, whose {@code FoldRoles} say what each model learns from. {@code
 * Workers} run the tasks: first any {@code Tuning}, then a {@code Fit} for each model.
 *
 * <p>{@code Scores}, {@code Importance} and {@code TargetLeaks} make up the {@code Verdict}, which
 * {@code Cautions} warns of and {@code ScreenReport} shows.
 */
package io.quern.jobs.features.screen;
