package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Which op reads and writes which tensor. A <em>touch</em> is one filled input or output slot.
 * Touches are numbered in schedule order, an op's inputs before its outputs.
 */
final class Wiring {
  private final int[] firstTouches;
  private final int[] tensors;
  private final int[] slots;
  private final int[] ops;
  private final int[] previousTouches;

  // By tensor.
  private final int[] producers;
  private final int[] lastUses;
  private final BitSet exported;

  Wiring(int[] firstTouches, int[] tensors, int[] slots, int[] producers, BitSet exported) {
    this.firstTouches = firstTouches;
    this.tensors = tensors;
    this.slots = slots;
    this.producers = producers;
    this.exported = exported;
    ops = new int[tensors.length];
    previousTouches = new int[tensors.length];
    lastUses = new int[producers.length];
    int[] latestTouches = new int[producers.length];
    Arrays.fill(latestTouches, -1);
    int size = firstTouches.length - 1;
    for (int op = 0; op < size; op++) {
      for (int touch = first(op); touch < first(op + 1); touch++) {
        int tensor = tensors[touch];
        ops[touch] = op;
        previousTouches[touch] = latestTouches[tensor];
        latestTouches[tensor] = touch;
        lastUses[tensor] = exported.get(tensor) ? size : op;
      }
    }
  }

  /** Output slots are kept as negative numbers, apart from input slots. */
  static int outputSlot(int slot) {
    return ~slot;
  }

  /** An op's first touch. Its last is the one before the next op's first. */
  int first(int op) {
    return firstTouches[op];
  }

  int op(int touch) {
    return ops[touch];
  }

  int tensor(int touch) {
    return tensors[touch];
  }

  boolean isWrite(int touch) {
    return slots[touch] < 0;
  }

  int slot(int touch) {
    return isWrite(touch) ? ~slots[touch] : slots[touch];
  }

  /** The slot, different for an input and an output. */
  int signedSlot(int touch) {
    return slots[touch];
  }

  /** The touch of the same tensor before this one, or -1. */
  int previous(int touch) {
    return previousTouches[touch];
  }

  /** The op that makes the touched tensor, or -1 for an input of the graph. */
  int producer(int touch) {
    return producers[tensors[touch]];
  }

  /** The last op to touch the tensor, or the number of ops if it is exported. */
  int lastUse(int touch) {
    return lastUses[tensors[touch]];
  }

  boolean escapes(int touch, int windowEnd) {
    return lastUse(touch) >= windowEnd;
  }

  /**
   * Whether two windows are wired alike: the same slots are filled, the same touches share a
   * tensor, and the same outputs escape. Linear in the touches of one window.
   */
  boolean alike(int one, int other, int length) {
    int oneFirst = first(one);
    int otherFirst = first(other);
    int shift = otherFirst - oneFirst;
    int end = first(one + length);
    if (first(other + length) != end + shift) {
      return false;
    }
    for (int touch = oneFirst; touch < end; touch++) {
      int twin = touch + shift;
      if (slots[touch] != slots[twin] || ops[touch] - one != ops[twin] - other) {
        return false;
      }
      boolean same =
          isWrite(touch)
              ? escapes(touch, one + length) == escapes(twin, other + length)
              : Math.max(previous(touch) - oneFirst, -1)
                  == Math.max(previous(twin) - otherFirst, -1);
      if (!same) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether two windows fill the same slots and are wired alike within themselves, whatever they
   * share with the ops outside.
   */
  boolean alikeWithin(int one, int other, int length) {
    int shift = first(other) - first(one);
    if (first(other + length) != first(one + length) + shift) {
      return false;
    }
    for (int touch = first(one); touch < first(one + length); touch++) {
      int twin = touch + shift;
      boolean inner = producer(touch) >= one;
      if (slots[touch] != slots[twin]
          || ops[touch] - one != ops[twin] - other
          || inner != (producer(twin) >= other)
          || (inner && !isWrite(touch) && previous(touch) + shift != previous(twin))) {
        return false;
      }
    }
    return true;
  }

  /** Whether {@code op} is {@code source} or needs its outputs, through any chain of ops. */
  boolean dependsOn(int op, int source) {
    BitSet reached = new BitSet();
    reached.set(op);
    for (IntArrayList open = IntArrayList.of(op); !open.isEmpty(); ) {
      int consumer = open.popInt();
      for (int touch = first(consumer); touch < first(consumer + 1); touch++) {
        int producer = producer(touch);
        if (producer >= 0 && !reached.get(producer)) {
          reached.set(producer);
          open.push(producer);
        }
      }
    }
    return reached.get(source);
  }

  Wiring reordered(int[] order) {
    int[] newFirsts = new int[firstTouches.length];
    int[] newTensors = new int[tensors.length];
    int[] newSlots = new int[slots.length];
    int[] positions = new int[order.length];
    for (int position = 0; position < order.length; position++) {
      int op = order[position];
      int count = first(op + 1) - first(op);
      System.arraycopy(tensors, first(op), newTensors, newFirsts[position], count);
      System.arraycopy(slots, first(op), newSlots, newFirsts[position], count);
      newFirsts[position + 1] = newFirsts[position] + count;
      positions[op] = position;
    }
    int[] newProducers = Arrays.stream(producers).map(op -> op < 0 ? op : positions[op]).toArray();
    return new Wiring(newFirsts, newTensors, newSlots, newProducers, exported);
  }
}
