/**
 * What the jobs share once bins are known. {@code BinnedInput} bins the rows in one pass and caches
 * them. {@code FeaturePlan} holds the features with their bins and flocks, and is stored as the
 * table {@code features}.
 */
package io.quern.jobs.features.binning;
