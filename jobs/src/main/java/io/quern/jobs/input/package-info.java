/**
 * What a job reads. {@code InputOptions} declares the options, {@code Input} is what they found,
 * and {@code Tables} opens it. Below them, {@code files} lists and cuts files, {@code table} is
 * what jobs see of a table, and {@code text} and {@code spark} are its two readers.
 */
package io.quern.jobs.input;
