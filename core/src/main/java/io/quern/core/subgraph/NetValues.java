package io.quern.core.subgraph;

import io.quern.core.subgraph.Schedule.Sequence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** PopART's worth of a match: its value, less a penalty for the sequences that it breaks. */
final class NetValues {
  private final Schedule schedule;
  private final float breakCost;

  // Running counts by position: sequence ends before it, and sequences declared before it.
  private final int[] endsBefore;
  private final int[] declaredBefore;

  NetValues(Schedule schedule, float breakCost) {
    this.schedule = schedule;
    this.breakCost = breakCost;
    endsBefore = new int[schedule.size() + 2];
    declaredBefore = new int[schedule.size() + 2];
    for (Sequence sequence : schedule.sequences) {
      endsBefore[sequence.from() + 1]++;
      endsBefore[sequence.to() + 1]++;
      declaredBefore[sequence.op() + 1]++;
    }
    for (int position = 1; position < endsBefore.length; position++) {
      endsBefore[position] += endsBefore[position - 1];
      declaredBefore[position] += declaredBefore[position - 1];
    }
  }

  /** Each term is rounded to a float, as PopART's are. */
  double of(Match match) {
    double net = schedule.windowValue(match.starts[0], match.length);
    for (int start : match.starts) {
      int end = start + match.length;
      net -= (endsBefore[end] - endsBefore[start + 1]) * breakCost / match.count();
      for (int index = declaredBefore[start]; index < declaredBefore[end]; index++) {
        net += refunds(schedule.sequences.get(index), start, end) * breakCost / match.count();
      }
    }
    return net;
  }

  private static int refunds(Sequence sequence, int start, int end) {
    if (start <= sequence.from() && sequence.to() <= end) {
      return (start < sequence.from() ? 1 : 0) + (sequence.to() < end ? 1 : 0);
    }
    return sequence.from() <= start && end <= sequence.to() ? -1 : 0;
  }

  /** Keeps the matches worth more than the threshold beyond the kept matches inside them. */
  List<Match> above(float threshold, List<Match> accepted) {
    double[] marks = new double[schedule.size()];
    List<Match> kept = new ArrayList<>();
    for (int index = accepted.size() - 1; index >= 0; index--) {
      Match match = accepted.get(index);
      double net = of(match);
      double gain = net;
      for (int offset = 0; offset < match.length; offset++) {
        gain -= marks[match.starts[0] + offset];
      }
      if (gain > threshold) {
        kept.add(match);
        for (int start : match.starts) {
          Arrays.fill(marks, start, start + match.length, 0);
          marks[start] = net;
        }
      }
    }
    Collections.reverse(kept);
    return kept;
  }
}
