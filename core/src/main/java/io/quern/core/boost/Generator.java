package io.quern.core.boost;

import org.apache.commons.math3.random.MersenneTwister;

/** The two kinds of draw that the column sampler makes. */
interface Generator {
  /** A number from 0 up to 1. */
  double unit();

  int below(int bound);

  static Generator of(Sampler kind, int seed) {
    return kind == Sampler.LIGHTGBM ? new Congruential(seed) : new Twister(seed);
  }

  /** LightGBM's. Its {@code below} reads the low bits of the state, which have short periods. */
  final class Congruential implements Generator {
    int state;

    Congruential(int seed) {
      state = seed;
    }

    @Override
    public double unit() {
      return ((step() >>> 16) & 0x7fff) / 32768.0;
    }

    @Override
    public int below(int bound) {
      return (step() & Integer.MAX_VALUE) % bound;
    }

    private int step() {
      state = 214013 * state + 2531011;
      return state;
    }
  }

  final class Twister implements Generator {
    private final MersenneTwister random;

    Twister(int seed) {
      random = new MersenneTwister(seed);
    }

    @Override
    public double unit() {
      return random.nextDouble();
    }

    @Override
    public int below(int bound) {
      return random.nextInt(bound);
    }
  }
}
