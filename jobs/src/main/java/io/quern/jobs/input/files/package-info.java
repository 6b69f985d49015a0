/**
 * Files as bytes and lines. {@code InputFiles} lists each {@code InputFile}, {@code Formats}
 * settles their one {@code Format}, {@code Pieces} deals them to tasks as {@code Piece}s, and
 * {@code LineReader} decodes one.
 */
package io.quern.jobs.input.files;
