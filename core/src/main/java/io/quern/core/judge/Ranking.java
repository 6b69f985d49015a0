package io.quern.core.judge;

import io.quern.core.boost.Targets;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rows ordered by their chance of one class, as the weight of hits and misses at each distinct
 * chance. Rows of equal chance always stay together. What the rows do not define is NaN.
 *
 * <p>Takes O(rows log rows) time, and 24 bytes for each distinct chance.
 */
public final class Ranking {
  // By falling chance.
  private final DoubleArrayList chances = new DoubleArrayList();
  private final DoubleArrayList hits = new DoubleArrayList();
  private final DoubleArrayList misses = new DoubleArrayList();
  private double allHits;
  private double allMisses;
  private final long rows;

  /** An empty ranking, to be filled with so many rows by {@link #add}. */
  Ranking(long rows) {
    this.rows = rows;
  }

  public static Ranking of(Targets targets, int positive, double[] chances) {
    int[] order = new int[targets.rows()];
    Arrays.setAll(order, row -> row);
    DoubleArrays.radixSortIndirect(order, chances, true);
    Ranking ranking = new Ranking(order.length);
    for (int i = order.length - 1; i >= 0; i--) {
      double weight = targets.weight(order[i]);
      boolean hit = targets.value(order[i]) == positive;
      ranking.add(chances[order[i]], hit ? weight : 0, hit ? 0 : weight);
    }
    return ranking;
  }

  /** Class 1's ranking for one output, and else each class's against the rest. */
  public static List<Ranking> ofClasses(Targets targets, double[][] chances) {
    List<Ranking> classes = new ArrayList<>();
    for (int output = 0; output < chances.length; output++) {
      classes.add(of(targets, chances.length == 1 ? 1 : output, chances[output]));
    }
    return classes;
  }

  /** Adds rows whose chance is not above that of any added so far. */
  void add(double chance, double hitWeight, double missWeight) {
    int last = chances.size() - 1;
    if (hitWeight + missWeight == 0) {
      return;
    } else if (last >= 0 && chances.getDouble(last) == chance) {
      hits.set(last, hits.getDouble(last) + hitWeight);
      misses.set(last, misses.getDouble(last) + missWeight);
    } else {
      chances.add(chance);
      hits.add(hitWeight);
      misses.add(missWeight);
    }
    allHits += hitWeight;
    allMisses += missWeight;
  }

  /** The chance that a hit is ranked above a miss. Ties count half. */
  public double auc() {
    double halves = 0;
    double hitsAbove = 0;
    for (int i = 0; i < chances.size(); i++) {
      halves += misses.getDouble(i) * (2 * hitsAbove + hits.getDouble(i));
      hitsAbove += hits.getDouble(i);
    }
    return halves / (2 * allHits * allMisses);
  }

  /** The mean, over the hits, of the share of hits among the rows ranked at least as high. */
  public double averagePrecision() {
    double sum = 0;
    double hitsSoFar = 0;
    double missesSoFar = 0;
    for (int i = 0; i < chances.size(); i++) {
      hitsSoFar += hits.getDouble(i);
      missesSoFar += misses.getDouble(i);
      sum += hits.getDouble(i) * hitsSoFar / (hitsSoFar + missesSoFar);
    }
    return allMisses > 0 ? sum / allHits : Double.NaN;
  }

  /** The true positive rate at false positive rates of 0, 1/steps and so on up to 1. */
  public double[] roc(int steps) {
    double[] rates = new double[steps + 1];
    double hitsSoFar = 0;
    double missesSoFar = 0;
    for (int step = 0, i = 0; step <= steps; step++) {
      double allowed = step == steps ? allMisses : step * allMisses / steps;
      for (;
          i < chances.size() && (step == steps || missesSoFar + misses.getDouble(i) <= allowed);
          i++) {
        hitsSoFar += hits.getDouble(i);
        missesSoFar += misses.getDouble(i);
      }
      rates[step] = hitsSoFar / allHits;
    }
    return rates;
  }

  /**
   * The mean chance and the share of hits in bands of about equal weight, by rising chance.
   *
   * @param leastRows fewer bands are made if they would have fewer rows than this on average
   */
  public double[][] calibration(int mostBands, int leastRows) {
    long bands = Math.max(1, Math.min(mostBands, rows / leastRows));
    double total = allHits + allMisses;
    List<double[]> points = new ArrayList<>();
    double seen = 0;
    for (int i = chances.size() - 1; i >= 0; ) {
      double goal = (Math.floor(seen / total * bands + 0.5) + 1) * total / bands;
      double weight = 0;
      double expected = 0;
      double found = 0;
      do {
        double here = hits.getDouble(i) + misses.getDouble(i);
        weight += here;
        expected += here * chances.getDouble(i);
        found += hits.getDouble(i);
      } while (--i >= 0 && (seen + weight < goal || total - seen - weight < total / bands / 2));
      seen += weight;
      points.add(new double[] {expected / weight, found / weight});
    }
    return points.toArray(double[][]::new);
  }
}
