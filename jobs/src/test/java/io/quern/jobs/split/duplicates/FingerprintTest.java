package io.quern.jobs.split.duplicates;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FingerprintTest {
  private static List<Long> of(Object... cells) {
    Fingerprint print = new Fingerprint();
    print.clear();
    Arrays.stream(cells).forEach(print::add);
    return List.of(print.high(), print.low());
  }

  @Test
  void aValueIsTheSameInEveryFormAndDiffersFromAllOthers() {
    Object[][] values = {
      {null, "", "NA", "None", Double.NaN, Float.NaN},
      {7L, 7, 7.0, "7", "7.0", "007", new BigDecimal("7.00"), 7f},
      {0, -0.0, "0", false, "FALSE"},
      {0.1, 0.1f, "0.1", new BigDecimal("0.10"), Math.nextUp(0.1), "1e-1"},
      {0.1000000001},
      {1.0 / 3, "0.333333333333333"},
      {1700000000.000123},
      {1700000000.000125},
      {9007199254740993L, "9007199254740993"},
      {9007199254740992L, 9007199254740992.0},
      {Long.MAX_VALUE, "9223372036854775807"},
      {"123456789012345678901234567890", new BigDecimal("123456789012345678901234567890")},
      {"123456789012345678901234567891"},
      {Double.POSITIVE_INFINITY, "inf", Float.POSITIVE_INFINITY},
      {"12E3456"},
      {
        LocalDate.of(2024, 3, 1),
        java.sql.Date.valueOf("2024-03-01"),
        "2024-03-01",
        "2024-03-01 00:00:00",
        Instant.parse("2024-03-01T00:00:00Z")
      },
      {List.of("a", "b"), "['a', 'b']", "['a' 'b']", "[\"a\",\"b\"]"},
      {List.of("b", "a")},
      {Arrays.asList(1.0, null), "[1, None]", "[1.0, nan]"},
      {List.of(1)},
      {Map.of("a", 1.0, "b", 0.0), "{'b': 0.0, 'a': 1.0}"},
      {"[not closed"},
      {"abc"},
      {"Abc"},
      {"abc "}
    };
    for (Object[] forms : values) {
      assertThat(Arrays.stream(forms).map(form -> of(form, "x")).distinct())
          .as(Arrays.toString(forms))
          .hasSize(1);
    }
    assertThat(Arrays.stream(values).map(forms -> of(forms[0], "x"))).doesNotHaveDuplicates();
  }

  @Test
  void cellsKeepTheirBordersAndTheirOrder() {
    assertThat(
            List.of(of("ab", "c"), of("a", "bc"), of("c", "ab"), of("abc", null), of(null, "abc")))
        .doesNotHaveDuplicates();
  }
}
