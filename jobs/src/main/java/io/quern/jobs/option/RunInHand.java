package io.quern.jobs.option;

/** Marks what a program may give in place of an earlier run's folder. */
public interface RunInHand {}
