package io.quern.core.flock;

import io.quern.core.PublicApi;

/** Receives hot cells. */
@PublicApi
@FunctionalInterface
public interface CellVisitor {
  void visit(int row, int feature, int bin);
}
