/**
 * Chooses a model's settings from its own training rows. A {@code Search} proposes {@code
 * Candidate}s in stages, each a value for every {@code Setting}. The caller runs them wherever it
 * likes, through {@code Validation}, which stops each early, and hands back their {@code Attempt}s.
 */
package io.quern.core.tune;
