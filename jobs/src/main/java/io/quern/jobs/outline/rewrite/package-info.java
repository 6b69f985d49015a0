/**
 * Writes a model's matches as local functions, so that it passes whatever the original passes.
 *
 * <p>{@link SafeMatches} decides which windows become calls, from what {@link OpSupport} knows of
 * the checker and of onnxruntime. {@link Ports} says what each function takes and gives, and {@link
 * InputNames} what its inputs are called. {@link FunctionWriter} makes the functions and the calls,
 * and {@link OnnxRewriter} puts them into the model.
 */
package io.quern.jobs.outline.rewrite;
