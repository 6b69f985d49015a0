package io.quern.core.subgraph;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.math.BigInteger;

/**
 * Hashes windows so that isomorphic ones get the same fingerprint.
 *
 * <p>All that isomorphism looks at can be told as facts about spans of ops: this op has that kind
 * and those slots; this touch is the next of that touch's tensor; this output is last used there.
 * Two windows are isomorphic just when they hold the same facts whole, at the same offsets. So a
 * fingerprint is the sum, over the facts inside, of {@code hash(fact) * BASE^offset}, modulo a
 * prime. It can be slid along the schedule, and two neighbours can be joined.
 *
 * <p>Unlike windows collide with a chance near 2^-61 a pair, so results must still be validated.
 * Keeps 32 bytes an op and 24 a fact.
 */
final class Fingerprints {
  private static final long PRIME = (1L << 61) - 1;

  /** Arbitrary, but fixed so that runs agree. */
  private static final long BASE = 0x0E37_79B9_7F4A_7C15L;

  private static final long INVERSE_BASE =
      BigInteger.valueOf(BASE).modInverse(BigInteger.valueOf(PRIME)).longValueExact();

  private final long[] powers;
  private final long[] inversePowers;

  // A term is hash(fact) * BASE^(its first op). Facts about one op are summed into opTerms.
  private final long[] opTerms;
  private final Spans byFirstOp;
  private final Spans byLastOp;

  /** Facts that span several ops, grouped by the op at one end. */
  private static final class Spans {
    final int[] from;
    final int[] otherEnds;
    final long[] terms;

    Spans(int size, IntArrayList ends, IntArrayList others, LongArrayList unsorted) {
      from = new int[size + 1];
      otherEnds = new int[ends.size()];
      terms = new long[ends.size()];
      ends.forEach((int op) -> from[op]++);
      for (int op = 0; op < size; op++) {
        from[op + 1] += from[op];
      }
      for (int fact = 0; fact < terms.length; fact++) {
        int place = --from[ends.getInt(fact)];
        otherEnds[place] = others.getInt(fact);
        terms[place] = unsorted.getLong(fact);
      }
    }

    /** The sum for the ops in {@code [fromOp, toOp)} whose other end is in {@code [low, high)}. */
    long sum(int fromOp, int toOp, int low, int high) {
      long sum = 0;
      for (int fact = from[fromOp]; fact < from[toOp]; fact++) {
        if (otherEnds[fact] >= low && otherEnds[fact] < high) {
          sum = add(sum, terms[fact]);
        }
      }
      return sum;
    }
  }

  Fingerprints(Schedule schedule) {
    int size = schedule.size();
    powers = powers(BASE, size);
    inversePowers = powers(INVERSE_BASE, size);
    opTerms = new long[size];
    IntArrayList firstOps = new IntArrayList();
    IntArrayList lastOps = new IntArrayList();
    LongArrayList terms = new LongArrayList();
    listFacts(
        schedule,
        (firstOp, lastOp, detail) -> {
          long term = multiply((mix(detail, lastOp - firstOp) >>> 3) % PRIME, powers[firstOp]);
          if (firstOp == lastOp) {
            opTerms[firstOp] = add(opTerms[firstOp], term);
          } else {
            firstOps.add(firstOp);
            lastOps.add(lastOp);
            terms.add(term);
          }
        });
    byFirstOp = new Spans(size, firstOps, lastOps, terms);
    byLastOp = new Spans(size, lastOps, firstOps, terms);
  }

  private interface FactSink {
    void accept(int firstOp, int lastOp, long detail);
  }

  private static void listFacts(Schedule schedule, FactSink facts) {
    Wiring wiring = schedule.wiring;
    for (int op = 0; op < schedule.size(); op++) {
      // The leading 1, 2 and 3 keep the three sorts of fact apart.
      long shape = mix(1, schedule.kinds[op]);
      for (int touch = wiring.first(op); touch < wiring.first(op + 1); touch++) {
        int slot = wiring.signedSlot(touch);
        int previous = wiring.previous(touch);
        shape = mix(shape, slot);
        if (previous >= 0) {
          facts.accept(wiring.op(previous), op, mix(mix(2, slot), wiring.signedSlot(previous)));
        } else if (wiring.isWrite(touch) && !wiring.escapes(touch, schedule.size())) {
          facts.accept(op, wiring.lastUse(touch), mix(3, slot));
        }
      }
      facts.accept(op, op, shape);
    }
  }

  /** Linear in the window. */
  long of(int start, int length) {
    int end = start + length;
    long sum = byFirstOp.sum(start, end, start, end);
    for (int op = start; op < end; op++) {
      sum = add(sum, opTerms[op]);
    }
    return multiply(sum, inversePowers[start]);
  }

  long ofOp(int op) {
    return multiply(opTerms[op], inversePowers[op]);
  }

  /** Of {@code [start, end)}, from its two parts. Linear in the shorter part. */
  long join(int start, int middle, int end, long left, long right) {
    long across =
        middle - start < end - middle
            ? byFirstOp.sum(start, middle, middle, end)
            : byLastOp.sum(middle, end, start, middle);
    long parts = add(left, multiply(right, powers[middle - start]));
    return add(parts, multiply(across, inversePowers[start]));
  }

  /** Of every window of one length, by start. Linear in the schedule. */
  long[] ofAll(int length) {
    long[] prints = new long[opTerms.length - length + 1];
    long sum = 0;
    for (int op = 0; op < opTerms.length; op++) {
      int start = op - length + 1;
      sum = add(sum, add(opTerms[op], byLastOp.sum(op, op + 1, start, op)));
      if (start >= 0) {
        prints[start] = multiply(sum, inversePowers[start]);
        long leaving = add(opTerms[start], byFirstOp.sum(start, start + 1, start, op + 1));
        sum = add(sum, PRIME - leaving);
      }
    }
    return prints;
  }

  /** About the steps that one op costs in any of the methods above. */
  int stepsPerOp() {
    return 2 + byFirstOp.terms.length / Math.max(1, opTerms.length);
  }

  static long mix(long hash, long more) {
    return HashCommon.murmurHash3(hash * BASE + more);
  }

  private static long[] powers(long base, int size) {
    long[] powers = new long[size + 1];
    powers[0] = 1;
    for (int exponent = 1; exponent <= size; exponent++) {
      powers[exponent] = multiply(powers[exponent - 1], base);
    }
    return powers;
  }

  private static long add(long one, long other) {
    long sum = one + other - PRIME;
    return sum + (sum >> 63 & PRIME);
  }

  private static long multiply(long one, long other) {
    long low = one * other;
    return add(low & PRIME, Math.multiplyHigh(one, other) << 3 | low >>> 61);
  }
}
