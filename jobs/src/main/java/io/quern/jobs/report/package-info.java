/**
 * The HTML report. A job fills a {@code Report} with figures, tables and {@code Chart}s, and {@code
 * ReportPage} writes it as one file that needs no network.
 */
package io.quern.jobs.report;
