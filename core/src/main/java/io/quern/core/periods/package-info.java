/**
 * Cuts time into periods that hold given shares of a table's rows. {@code CutoffSearch} finds the
 * cut-offs. It asks {@code KeptRows} how many rows a period would keep, which a {@code
 * WaveletMatrix} answers without a pass over them.
 */
package io.quern.core.periods;
