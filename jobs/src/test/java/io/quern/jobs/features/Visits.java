package io.quern.jobs.features;

import java.util.Locale;
import java.util.Random;

/** A made-up table with a signal in age, dose and ward, and gaps in dose. */
final class Visits {
  static final String HEADER = "visit,patient,age,dose,ward,smoker,site,cost,level,outcome";

  private Visits() {}

  static String csv(long seed, int rows) {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder(HEADER).append('\n');
    for (int row = 0; row < rows; row++) {
      int age = 20 + random.nextInt(60);
      double dose = random.nextInt(200) / 8.0;
      int ward = random.nextInt(6);
      boolean noDose = random.nextInt(10) == 0;
      double risk =
          (age - 50) / 10.0
              + (noDose ? 2 : dose / 10 - 1)
              + (ward % 2 == 0 ? 1 : -1)
              + random.nextGaussian();
      text.append(
          String.format(
              Locale.ROOT,
              "v%04d,p%d,%d,%s,w%d,%b,%d,%.2f,%s,%d\n",
              row,
              row / 3,
              age,
              noDose ? "" : dose,
              ward,
              random.nextBoolean(),
              row / 3 % 4,
              risk,
              risk < -1 ? "low" : risk < 1.5 ? "mid" : "high",
              risk > 0 ? 1 : 0));
    }
    return text.toString();
  }
}
