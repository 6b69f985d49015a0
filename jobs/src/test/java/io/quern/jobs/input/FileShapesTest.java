package io.quern.jobs.input;

import static io.quern.jobs.testing.Quern.run;
import static io.quern.jobs.testing.Quern.summary;
import static io.quern.jobs.testing.Quern.with;
import static io.quern.jobs.testing.Quern.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.quern.jobs.run.JobFailure;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Delimited files without a header, with other delimiters, or of another format altogether. */
class FileShapesTest {
  @TempDir Path folder;

  private Opened open(String text, Map<String, ?> options, String... named) {
    return Opened.of(write(folder.resolve("t.txt"), text), options, named);
  }

  static Stream<Arguments> shapes() {
    Map<String, ?> noHeader = Map.of("no-header", true);
    Map<String, ?> blanks = Map.of("delimiter", "space");
    return Stream.of(
        arguments(
            "1,a,\n1,a,\n2,b,x\n",
            noHeader,
            "column_1,column_2,column_3",
            "1|a|null 1|a|null 2|b|x"),
        arguments("\nsep=;\n1,5;a\n2,5;b\n", noHeader, "column_1,column_2", "1.5|a 2.5|b"),
        arguments("a,b,c\tx\nd\ty\n", noHeader, "column_1,column_2", "a,b,c|x d|y"),
        arguments(
            "column_1,column_2\na,b\n", noHeader, "column_1,column_2", "column_1|column_2 a|b"),
        arguments(
            "  n   s \r\n  1\t x \r\n\r\n 22 \"a  \"\"b\"\" c\"\n3 5'6\"",
            blanks,
            "n,s",
            "1|x 22|a  \"b\" c 3|5'6\""),
        arguments("a b c\n1  3\n", Map.of("delimiter", " "), "a,b,c", "1|null|3"),
        arguments(
            "1::A: B::x|y\n2::\"C::D\"::z\n",
            Map.of("delimiter", "::", "no-header", true),
            "column_1,column_2,column_3",
            "1|A: B|x|y 2|C::D|z"),
        arguments(
            "\"a\"\t\"b\"\n\"1\"\t5\t0\n\"2\"\t6\t1\n", Map.of(), "column_1,a,b", "1|5|0 2|6|1"),
        arguments(
            "\"a\" \"b\"\n\"Fiat 128\" 5 0\n\"Volvo\" 6 1\n",
            blanks,
            "column_1,a,b",
            "Fiat 128|5|0 Volvo|6|1"),
        arguments("\"a\",\"b\"\n\"1\",5,\n\"2\",6,\n", Map.of(), "a,b", "1|5 2|6"),
        arguments("a,column_3,\n1,2,\n", Map.of(), "a,column_3", "1|2"));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void readsEachShapeHoweverItIsCut(
      String text, Map<String, ?> options, String columns, String rows) {
    for (int taskSize : List.of(12, 1 << 20)) {
      Opened opened = with("taskSize", taskSize, () -> open(text, options));
      assertThat(String.join(",", opened.table().columns())).isEqualTo(columns);
      assertThat(String.join(" ", opened.rows())).isEqualTo(rows);
      assertThat(opened.warnings()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2,96,20.2,0\n3,99,20.3,1\n4,102,20.4,0\n",
        "5.1,3.5,1.4,setosa\n4.9,3.0,1.3,other\n4.7,3.2,1.5,other\n",
        "39,?,Clerk\n50,7,Cook\n38,9,Nurse\n",
        "ham\tsee you\nspam\twin now\nham\tok\n",
        "0,Film A\n1,Film B\n2,Film C\n",
        "bob,1987\nann,1990\neve,1975\n"
      })
  void warnsOfAHeaderThatIsARow(String text) {
    assertThat(open(text, Map.of()).warnings()).singleElement().asString().contains("--no-header");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,1,2\n0,1,1\n1,0,2\n",
        "0,1\n0.5,1\n0.2,0\n",
        ",0\n0,1\n1,0\n",
        "0\n0.5\n0.7\n",
        "country,1990,2000,2020\nA,1500,2500,1800\nB,2500,1500,2300\n",
        "country,2020\nA,3.5\nB,9\n",
        "sample,7157,1956,672\ns1,0,5,12\ns2,4,9,2\n",
        "400.5,401.2,403\n0.1,0.2,0.3\n0.2,0.1,0.4\n",
        "x,y\n1,y\n2,n\n",
        "name,town\nAnn,Ulm\nBob,Ely\n",
        "full name\nAnn Lee\nBob Ray\n"
      })
  void takesOtherHeadersInSilence(String text) {
    assertThat(open(text, Map.of()).warnings()).isEmpty();
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("0 1:1 2:0.1\n1 1:2 3:0.2\n", "--format libsvm"),
        arguments("# made by hand\n-1\n+1 qid:3 1:1e-3 # one\n", "--format libsvm"),
        arguments("1,4 2:1 7:1\n3 1:1\n", "--format libsvm"),
        arguments("% toy\n\n@RELATION toy\n@attribute calm {0,1}\n@data\n0\n", "ARFF"),
        arguments("{\"a\": 1, \"b\": 2}\n{\"a\": 3, \"b\": 4}\n", "--format jsonl"),
        arguments("<!DOCTYPE html>\n<p>Not found, sorry</p>\n", "HTML"),
        arguments("\u001F\u008B\b\0\0", "compressed"),
        arguments("PAR1\u0015\0", "--format parquet"),
        arguments("p,x,p\ne,x,s\n", "--no-header"),
        arguments("a\tb\n1\t5\t0\n2\t6\t1\n", "one cell short"),
        arguments("1::A::x\n2::B::y|z\n3::C::x\n", "--delimiter '::'"),
        arguments("a,b,,\n1,2,3\n", "the row has 3 cells where the header on line 1 has 4"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void namesWhatTheFileIsAndTheWayOut(String text, String message) {
    Path file = write(folder.resolve("t.data"), text.getBytes(ISO_8859_1));
    assertThatThrownBy(() -> Opened.of(file, Map.of()))
        .isInstanceOfSatisfying(
            JobFailure.class,
            failure -> assertThat(failure.kind()).isEqualTo(JobFailure.Kind.INPUT))
        .hasMessageContaining(message);
  }

  @Test
  void alignedColumnsAreToldTheirDelimiter() {
    Path file = write(folder.resolve("t.data"), "len   y\n7     0\n125   1\n");
    List<Object> screen =
        List.of("screen", "--input", file, "--target", "y", "--output", folder.resolve("o"));
    run(screen).fails(2, "--delimiter space");
    run(screen, "--delimiter", " ").fails(3, "--delimiter space");
  }

  @Test
  void cellsUnderEmptyNamesAreColumns() {
    Path file =
        write(
            folder.resolve("t.csv"),
            "clip,labels,,,\na,dog,,,\nb,dog,rain,,\nc,rain,wind,dog,\nd,wind,,,\n");
    Opened unnamed = Opened.of(file, Map.of(), "labels");
    assertThat(unnamed.table().columns()).containsExactly("clip", "labels", "column_3", "column_4");
    assertThat(unnamed.warnings()).singleElement().asString().contains("'column_3', 'column_4'");

    Path out = folder.resolve("out");
    assertThat(
            run(
                    "split",
                    "--input",
                    file,
                    "--id",
                    "clip",
                    "--labels",
                    "labels,column_*",
                    "--folds",
                    2,
                    "--output",
                    out)
                .succeeds()
                .err())
        .doesNotContain("beyond the header");
    assertThat(summary(out).get("labels").asInt()).isEqualTo(3);
  }

  @Test
  void jobsNameTheFlagForAFileWithoutAHeader() {
    Path file =
        write(folder.resolve("t.dat"), "1::A::Sea\n2::B::Air|Land\n3::C::Sea\n4::D::Air|Land\n");
    Path out = folder.resolve("out");
    List<Object> split =
        List.of(
            "split",
            "--input",
            file,
            "--delimiter",
            "::",
            "--labels",
            "column_3",
            "--folds",
            2,
            "--output",
            out);
    run(split).fails(2, "give --no-header");
    run(split, "--no-header").succeeds();
    assertThat(summary(out).get("labels").asInt()).isEqualTo(3);
    run("vocab", "--input", file, "--no-header", "--output", folder.resolve("words"))
        .fails(2, "--no-header needs a table");
  }
}
