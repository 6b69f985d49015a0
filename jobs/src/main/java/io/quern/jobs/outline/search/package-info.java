/**
 * What a task does with one graph, wherever it came from.
 *
 * <p>{@link Searcher} runs the kernel under {@link SearchSettings}, once {@link SearchMemory} has
 * room for it. It gives a {@link Finding}: the matches under their {@link BlockNames}, a {@link
 * Sketch} for the report, and after rescheduling each op as an {@link OpRow}. A {@link GraphSource}
 * adds what its file says beyond the schedule. Names come from the {@link Modules} of the windows,
 * through {@link DottedNames}, and a {@link LayerListing} tells a graph as its layers. A fault in
 * one graph is an {@link InvalidGraph}.
 */
package io.quern.jobs.outline.search;
