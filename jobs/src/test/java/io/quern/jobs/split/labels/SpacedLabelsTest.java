package io.quern.jobs.split.labels;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpacedLabelsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,1,0 1",
        "16 0,7 1 2 0,5",
        "I10,E11.9 I10,J45",
        "cat,dog,owl,cat dog,dog owl",
        "clear primary,clear primary water,haze primary,haze primary water,primary,clear water,haze water,clear"
      })
  void noticesLabelsJoinedBySpaces(String classes) {
    assertThat(SpacedLabels.find(List.of(classes.split(",", -1)))).get().asString().contains(" ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b",
        "no finding,mass,pleural effusion",
        "pop,rock,pop rock",
        "stage 1,stage 2,none",
        "strongly agree,agree,neither agree nor disagree,disagree,strongly disagree",
        "very good,good,bad,very bad",
        "red hat,red tie,red bag,red cap,tan hat,tan tie,tan bag,tan cap,blue hat,blue tie,blue bag,blue cap,gray hat,gray tie,gray bag,gray cap"
      })
  void leavesClassNamesAlone(String classes) {
    assertThat(SpacedLabels.find(List.of(classes.split(",", -1)))).isEmpty();
  }
}
