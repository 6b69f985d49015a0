/**
 * Bins features and packs them into flocks. {@code BinFinder} samples {@code FeatureRow}s into a
 * {@code FeatureSample} for each feature, from which {@code Cuts} makes its {@code Bins}; a {@code
 * Recount} corrects the sample where rows repeat. A {@code Binning} turns rows into {@code
 * BinnedRows}. From their {@code Conflicts}, {@code Packer} finds the {@code FlockPlan}, which
 * packs them into {@code PackedRows}. Those join into a {@code FlockTable} of {@code Codes}.
 */
package io.quern.core.flock;
