package io.quern.jobs.split;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** Which ids are tied together, as a union-find with path halving. A set's root is its least id. */
final class Ties {
  private final Ids ids;
  private final IntArrayList parents = new IntArrayList();

  Ties(Ids ids) {
    this.ids = ids;
  }

  int root(int id) {
    while (parents.size() <= id) {
      parents.add(parents.size());
    }
    int[] parent = parents.elements();
    while (parent[id] != id) {
      parent[id] = parent[parent[id]];
      id = parent[id];
    }
    return id;
  }

  void tie(int one, int other) {
    int root = root(one);
    int otherRoot = root(other);
    if (ids.compare(root, otherRoot) < 0) {
      parents.set(otherRoot, root);
    } else {
      parents.set(root, otherRoot);
    }
  }
}
