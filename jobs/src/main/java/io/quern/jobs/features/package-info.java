/**
 * The jobs on tables of features: their released types and their wiring. The stages are {@code
 * source}, which reads rows of features, {@code binning}, which turns them into bins, and then
 * {@code bundle} or {@code screen}.
 */
package io.quern.jobs.features;
