/**
 * Cross-validated boosting. {@code TrainingData} is the packed table on the driver, with the {@code
 * RowLabels} from which the {@code Target} and the {@code FoldRoles} are made. {@code
 * CrossValidation} trains a model in each task. {@code Scores} and {@code Importance} judge them,
 * and make up the {@code Verdict} that {@code ScreenReport} shows.
 */
package io.quern.jobs.features.screen;
