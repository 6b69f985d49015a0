/**
 * The jobs on tables of features: their released types and their wiring. The stages are {@code
 * source}, which reads rows of features, {@code binning}, which turns them into bins, and then
 * {@code bundle}, {@code screen} or {@code predict}.
 */
package io.quern.jobs.features;
