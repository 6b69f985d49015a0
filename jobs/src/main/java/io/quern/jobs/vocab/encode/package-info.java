/** Turns a corpus into ids, with a broadcast vocabulary and no shuffle. */
package io.quern.jobs.vocab.encode;
