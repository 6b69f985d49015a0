/**
 * Reads, searches and rewrites ONNX models.
 *
 * <p>{@link OnnxModels} gives each file to a task. There {@link OnnxFile} maps it, and {@link
 * OnnxSchedule} turns its nodes into ops, each of an {@link OnnxKind}. After the search, {@link
 * OnnxRewriter} writes each match as a function with the {@link Signature} of its windows. {@link
 * ExternalData} copies the weights that lie in files of their own.
 */
package io.quern.jobs.outline.onnx;
