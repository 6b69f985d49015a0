/**
 * An ONNX model as the search sees it.
 *
 * <p>A {@link Scope} is the main graph, or the body of an If, Loop or Scan. {@link OnnxSchedule}
 * turns the nodes of scopes into ops, each of an {@link OnnxKind} and with its {@link ModulePaths
 * module}. {@link ModelOutline} searches the scopes level by level, and maps the positions of the
 * result back to nodes.
 */
package io.quern.jobs.outline.model;
