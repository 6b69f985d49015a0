package io.quern.jobs.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportPageTest {
  @Test
  void usersTextStaysText() throws IOException {
    String hostile = "\"></script><img src=x>";
    Report report =
        new Report(hostile)
            .figure(hostile, hostile)
            .chart(
                hostile,
                hostile,
                Chart.rows(List.of(hostile), Chart.Axis.linear(hostile))
                    .bars(hostile, new double[] {1}))
            .table(hostile, hostile, List.of(hostile), List.of(List.of(hostile)));
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    new ReportPage("job", report, List.of(hostile), Map.of("labels", List.of(hostile))).write(page);

    String html = page.toString(UTF_8);
    assertThat(html.contains("<img src=x>")).isFalse();
    assertThat(html.split("&lt;img src=x", -1).length).isGreaterThan(12);
  }
}
