/**
 * Scores new rows with the models of a {@code screen} run. {@code StoredScreen} reads that run.
 * {@code Predictor} predicts a block at a time in each task, where {@code NewRows} carry the cells
 * to keep and the targets that {@code TargetReader} read. What the tasks counted on the way becomes
 * the {@code Appraisal}, with a {@code Shift} for each feature, which {@code PredictReport} shows.
 */
package io.quern.jobs.features.predict;
