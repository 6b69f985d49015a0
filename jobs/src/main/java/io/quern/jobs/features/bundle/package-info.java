/**
 * Packs binned rows into flocks, and back. {@code BundleRows} is the packed table and {@code
 * Unpacking} its inverse. A {@code Packing} is what a run found, which {@code BundleReport} shows.
 */
package io.quern.jobs.features.bundle;
