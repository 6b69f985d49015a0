package io.quern.jobs.split.spec;

/**
 * How groups are assigned to folds.
 *
 * @param ptbxl whether PTB-XL's method replaces the search
 * @param extending whether an earlier run has fixed some groups' folds
 * @param allowsNewIds whether the input may have few of that run's ids, or none
 */
public record SearchSpec(
    boolean ptbxl,
    long seed,
    double effort,
    boolean cover,
    boolean extending,
    boolean allowsNewIds) {}
