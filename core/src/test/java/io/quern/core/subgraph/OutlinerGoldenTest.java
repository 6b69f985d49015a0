package io.quern.core.subgraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OutlinerGoldenTest {
  private static final String GOLDEN = "golden/outline";
  private static final String MODELS = "data/outline";

  @Test
  void popartEqualsTheReferenceWithinTheBudgetThatBestGivesIt() {
    int compared = 0;
    for (String folder : List.of(GOLDEN, MODELS)) {
      Map<String, List<Op>> graphs = Goldens.graphs(folder);
      for (JsonNode row : Goldens.rows(folder + "/expected.jsonl")) {
        Schedule schedule = Op.schedule(graphs.get(name(row)));
        NetValues netValues = new NetValues(schedule, (float) row.path("breakCost").asDouble());
        List<Match> matches =
            netValues.above(
                row.get("threshold").floatValue(), Outliner.suggestions(schedule, netValues));
        Outline outline = Outliner.popart().evaluate(schedule, matches);
        if (!row.has("quirk")) {
          assertThat(matches).as(name(row)).isEqualTo(Goldens.matches(row));
          assertThat(outline.total() - outline.left()).isEqualTo(row.get("merit").asDouble());
          compared++;
        }
      }
    }
    assertThat(compared).isEqualTo(173 + 12);
  }

  @Test
  void theValidatorNamesTheFaultOfEveryInvalidResult() {
    Map<String, List<Op>> graphs = Goldens.graphs(GOLDEN);
    List<JsonNode> rows = Goldens.rows(GOLDEN + "/invalid.jsonl");
    assertThat(rows).hasSize(14);
    for (JsonNode row : rows) {
      Schedule schedule = Op.schedule(graphs.get(name(row)));
      assertThatThrownBy(() -> Outliner.best().evaluate(schedule, Goldens.matches(row)))
          .hasMessageStartingWith(row.get("fault").asText() + ":");
    }
  }

  @Test
  void bestLeavesNoMoreThanTheBestKnown() {
    Map<String, List<Op>> graphs = Goldens.graphs(MODELS);
    List<JsonNode> rows = Goldens.rows(MODELS + "/best_known.jsonl");
    assertThat(rows).hasSize(12);
    for (JsonNode row : rows) {
      Outline outline = Outliner.best().search(Op.schedule(graphs.get(name(row))));
      assertThat(outline.total() - outline.left())
          .as(name(row))
          .isGreaterThanOrEqualTo(row.get("merit").asDouble());
    }
  }

  @Test
  void reschedulingRecoversAShuffledBert() {
    List<Op> ops = Op.shuffled(Goldens.graphs(MODELS).get("bert_12"), new Random(1));
    assertThat(Outliner.best().withRescheduling().search(Op.schedule(ops)).left())
        .isLessThanOrEqualTo(106);
  }

  private static String name(JsonNode row) {
    return row.get("graph").asText();
  }
}
