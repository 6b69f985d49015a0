/**
 * Reads an input as sparse rows of features. A {@code FeatureSource} is a {@code TableSource}, with
 * a {@code CellReader} for each column, or a {@code LibsvmSource}, whose {@code LibsvmReader}
 * parses each {@code LibsvmLine}. It first samples the {@code Feature}s that the user's {@code
 * FeatureChoice} leaves, and then scans them as {@code SourceRow}s.
 */
package io.quern.jobs.features.source;
