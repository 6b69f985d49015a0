/**
 * A job's options as data. {@link io.quern.jobs.option.Option} declares one, with its type, default
 * and help, and {@link io.quern.jobs.option.Options} holds the values of one run. Every way into a
 * job builds the same {@code Options}, so all share their parsing, checks and messages.
 */
package io.quern.jobs.option;
