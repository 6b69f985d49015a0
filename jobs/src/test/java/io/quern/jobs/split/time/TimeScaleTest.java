package io.quern.jobs.split.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quern.jobs.input.table.IsoTimes;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeScaleTest {
  @Test
  void readsTextAsJavaDoesAndShowsWhatReadsBack() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      Instant instant =
          Instant.ofEpochSecond(
              random.nextLong(-40_000_000_000L, 90_000_000_000L),
              1000L * random.nextInt(2) * random.nextInt(1_000_000));
      OffsetDateTime zoned =
          instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 48)));
      long time = IsoTimes.of(instant);
      assertThat(Instant.EPOCH.plus(time, ChronoUnit.MICROS)).isEqualTo(instant);
      assertThat(IsoTimes.of(zoned.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)))
          .as("%s", zoned)
          .isEqualTo(time);
      assertThat(IsoTimes.of(TimeScale.DATES.show(time))).isEqualTo(time);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-03",
        "2024-03-01",
        " 2024/03/01 ",
        "2024-03-01 00:00",
        "2024-03-01 0:00",
        "2024-03-01 00:00:00.000000009",
        "2024-03-01 00:00:00 UTC",
        "2024-03-01 01:00:00+01",
        "2024-02-29T22:30:00 -0130"
      })
  void readsOneTimeAsProgramsWriteIt(String text) {
    assertThat(IsoTimes.of(text)).isEqualTo(IsoTimes.of(LocalDate.of(2024, 3, 1)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "03/04/2024",
        "2023-02-29",
        "2024-13-01",
        "2024-00-10",
        "2024-03/01",
        "2024-03-01T25:00",
        "2024-03-01T",
        "2024-03-01 10:00 CET",
        "20240301",
        "2024-03-01x",
        "       "
      })
  void guessesNothing(String text) {
    assertThat(IsoTimes.of(text)).isEqualTo(IsoTimes.NONE);
  }

  @Test
  void numbersKeepTheirOrderAndTheirDigits() {
    TimeScale scale = TimeScale.DECIMALS;
    assertThat(Stream.of(-1e9, -0.5, 0.0, 1e-9, 3.0).map(scale::of).toList())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(scale.of(-0.0)).isEqualTo(scale.of("0"));
    assertThat(scale.shift(scale.of(0.3), scale.parseGap("0.1").negate()))
        .isEqualTo(scale.of(0.2f));
    assertThat(TimeScale.INTEGERS.parse("--cutoffs", "1700000000000000001"))
        .isEqualTo(1_700_000_000_000_000_001L);
    assertThat(TimeScale.INTEGERS.parse("--cutoffs", "2.5")).isEqualTo(3);
  }

  @Test
  void aGapHasAUnitForDatesAlone() {
    assertThat(TimeScale.DATES.parseGap("1.5h"))
        .isEqualByComparingTo(TimeScale.DATES.parseGap("90min"));
    assertThatThrownBy(() -> TimeScale.DATES.parseGap("30")).hasMessageContaining("as in 30d");
    assertThatThrownBy(() -> TimeScale.DATES.parseGap("3m"))
        .hasMessageContaining("s, min, h, d and w");
    assertThatThrownBy(() -> TimeScale.INTEGERS.parseGap("30d"))
        .hasMessageContaining("holds numbers");
  }
}
