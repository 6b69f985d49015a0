/**
 * Brings ONNX files to tasks, and writes them back.
 *
 * <p>{@link OnnxModels} gives each file to a task, where {@link OnnxFile} maps it; the packages
 * {@code model} and {@code rewrite} do the rest, and an {@link OnnxSource} answers for the result.
 * A rewrite is kept without its {@link Weights} until it is written. {@link ExternalData} copies
 * the weights that lie in files of their own.
 */
package io.quern.jobs.outline.onnx;
