package io.quern.jobs.split.aggregate;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** Which ids are tied together, as a union-find with path halving. A set's root is its least id. */
public final class TiedIds {
  private final GroupIds ids;
  private final IntArrayList parents = new IntArrayList();

  TiedIds(GroupIds ids) {
    this.ids = ids;
  }

  public int root(int id) {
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

  public void tie(int one, int other) {
    int root = root(one);
    int otherRoot = root(other);
    if (ids.compare(root, otherRoot) < 0) {
      parents.set(otherRoot, root);
    } else {
      parents.set(root, otherRoot);
    }
  }
}
