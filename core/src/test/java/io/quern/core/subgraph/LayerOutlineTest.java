package io.quern.core.subgraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayerOutlineTest {
  @Test
  void theLayersOfAnEncoderAndADecoderAreFoundInAnyOrderOfTheOps() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Net net = new Net();
      String encoded = net.stack("encoder", 2 + random.nextInt(4), "");
      net.op("Head", net.stack("decoder", 2 + random.nextInt(4), encoded));

      Outline outline = Outliner.layers().search(net.schedule(Op.shuffled(net.ops, random)));

      assertThat(outline.matches()).as("seed " + seed).hasSize(2);
      assertThat(windows(outline)).as("seed " + seed).isEqualTo(net.layers);
      assertThat(Signature.of(outline, 0).outputs()).hasSize(2);
    }
  }

  @Test
  void stagesOfEqualDepthAreDrawnAsTheirBlocks() {
    Net net = new Net();
    String x = net.op("Stem", "image");
    for (int block = 0; block < 8; block++) {
      boolean projects = block > 0 && block % 2 == 0;
      net.begin();
      String inner = net.op("Relu", net.op(projects ? "Conv|stride=2" : "Conv", x, net.weight()));
      String shortcut = projects ? net.op("Conv|kernel=1", x, net.weight()) : x;
      x = net.op("Relu", net.op("Add", net.op("Conv", inner, net.weight()), shortcut));
      net.end();
    }
    net.op("Head", x);

    Outline outline = Outliner.layers().search(net.schedule(net.ops));

    assertThat(outline.matches()).extracting(Match::count).containsExactly(5, 3);
    assertThat(windows(outline)).isEqualTo(net.layers);
  }

  @Test
  void modulesSettleATieBetweenBoundaries() {
    Schedule.Builder builder = Schedule.builder();
    for (int at = 0; at < 7; at++) {
      builder
          .add(at % 2 == 0 ? "A" : "B", 10, List.of("t" + at), List.of("t" + (at + 1)))
          .module("net.block." + at / 2 + ".part");
    }
    assertThat(Outliner.layers().search(builder.build()).matches())
        .containsExactly(Match.of(2, 0, 2, 4));
    assertThat(Outliner.layers().search(Op.schedule(Op.chain("ABABABA"))).matches())
        .containsExactly(Match.of(2, 1, 3, 5));
  }

  @Test
  void aNearMissNamesTheOpThatDiffers() {
    for (String odd : List.of("ABXDEF", "ABXCDEF", "ABDEF")) {
      String kinds = "ABCDEF".repeat(3) + odd + "ABCDEF".repeat(2);
      Schedule.Builder builder = Schedule.builder();
      for (int at = 0; at < kinds.length(); at++) {
        String kind = kinds.substring(at, at + 1);
        builder.add(kind, kind.equals("F") ? 1 : 10, List.of("t" + at), List.of("t" + (at + 1)));
      }
      Outline outline = Outliner.layers().search(builder.build());
      assertThat(outline.matches()).extracting(Match::count).containsExactly(5);
      assertThat(outline.nearMisses()).as(odd).containsExactly(new Outline.NearMiss(0, 20, 14));
    }
  }

  @Test
  void aNearMissIsSetBesideTheLayerThatItFollowsFurthest() {
    Net net = new Net();
    String x = net.op("Stem", "image");
    for (String sides : List.of("PQ", "PQ", "PQ", "RS", "RS", "RT")) {
      String first = net.op("Add", net.op("Conv", x), net.op(sides.substring(0, 1), x));
      x = net.op("Mul", net.op("MatMul", first), net.op(sides.substring(1), first));
    }

    Outline outline = Outliner.layers().search(net.schedule(net.ops));

    assertThat(outline.matches()).extracting(Match::count).containsExactly(3, 2);
    assertThat(outline.nearMisses())
        .extracting(
            miss ->
                miss.match()
                    + outline.schedule().kind(miss.position())
                    + outline.schedule().kind(miss.expected()))
        .containsExactly("1TS");
  }

  @Test
  void blocksThatLieAtSeveralDepthsOfALayerNestCleanly() {
    String inner = "AB1AB2";
    String middle = inner + "3" + inner + "4AB5";
    String layer = middle + "6" + middle + "7" + inner + "8AB9";
    Schedule schedule = Op.schedule(Op.chain("<" + layer.repeat(3) + ">"));
    int deepest = 0;
    for (int depth = 1; depth <= 5; depth++) {
      Outline outline = Outliner.layers().withDepth(depth).search(schedule);
      deepest = nesting(outline, outline.topLevel());
      assertThat(deepest).isBetween(1, depth);
    }
    assertThat(deepest).isEqualTo(4);
  }

  @Test
  void randomGraphsGiveValidOrdersAndWindowsThatAreAlike() {
    int matches = 0;
    for (int seed = 0; seed < 600; seed++) {
      Random random = new Random(seed);
      List<Op> given = RandomGraphs.ops(random, random.nextInt(150), /* sequences= */ false);
      Outline outline =
          Outliner.layers().withDepth(seed % 10 == 0 ? 2 + seed % 3 : 1).search(Op.schedule(given));
      List<Op> ops = ordered(given, outline);

      assertThat(ops).as("seed " + seed).containsExactlyInAnyOrderElementsOf(given);
      Op.schedule(ops); // Refuses an op before its producer.
      for (Match match : outline.matches()) {
        assertThat(
                Arrays.stream(match.starts)
                    .mapToObj(at -> inside(ops, at, match.length))
                    .distinct())
            .as("seed " + seed)
            .hasSize(1);
      }
      matches += outline.matches().size();
    }
    assertThat(matches).isGreaterThan(300);
  }

  @Test
  void graphsSearchedTogetherShareMatchesButNoWindow() {
    Schedule.Builder builder = Schedule.builder();
    for (int at = 0; at < 12; at++) {
      String graph = at / 3 + ":";
      builder.add(
          "ABC".substring(at % 3, at % 3 + 1), 10, List.of(graph + at), List.of(graph + (at + 1)));
    }
    Outline outline =
        Outlines.searchTogether(
            Outliner.best().withCallCost(0), builder.build(), new int[] {3, 6, 9, 12});
    assertThat(outline.matches()).containsExactly(Match.of(3, 0, 3, 6, 9));
  }

  private static int nesting(Outline outline, List<Outline.Step> steps) {
    return steps.stream()
        .filter(Outline.Step::isCall)
        .mapToInt(call -> 1 + nesting(outline, outline.body(call.match())))
        .max()
        .orElse(0);
  }

  private static List<Op> ordered(List<Op> given, Outline outline) {
    return IntStream.range(0, given.size())
        .map(outline::originalPosition)
        .mapToObj(given::get)
        .toList();
  }

  /** The kinds and inner wiring of a window, straight from the definition. */
  private static List<String> inside(List<Op> ops, int start, int length) {
    Map<String, String> made = new HashMap<>();
    List<String> form = new ArrayList<>();
    for (Op op : ops.subList(start, start + length)) {
      form.add(op.kind());
      for (int slot = 0; slot < op.inputs().size(); slot++) {
        if (!op.inputs().get(slot).isEmpty()) {
          form.add(slot + made.getOrDefault(op.inputs().get(slot), "outside"));
        }
      }
      op.outputs().forEach(name -> made.put(name, "made" + made.size()));
    }
    return form;
  }

  /** Each window, as the tensors that it makes. */
  private static Set<Set<String>> windows(Outline outline) {
    Set<Set<String>> windows = new HashSet<>();
    for (Match match : outline.matches()) {
      for (int start : match.starts) {
        windows.add(
            IntStream.range(start, start + match.length)
                .mapToObj(position -> outline.schedule().outputs(position).get(0))
                .collect(Collectors.toSet()));
      }
    }
    return windows;
  }

  /** Writes a network, and notes which ops a person would draw as one layer. */
  private static final class Net {
    final List<Op> ops = new ArrayList<>();
    final Set<Set<String>> layers = new HashSet<>();
    private final Set<String> exported = new HashSet<>();
    private int begun;

    /** With a long mask, a constant and a cached key in each layer, and weights as ops. */
    String stack(String input, int count, String context) {
      String x = op("Embed|" + input, input, weight());
      String mask = op("Shape", x);
      for (int step = 0; step < 20; step++) {
        mask = op("Mask|" + input + step, mask, step == 5 ? input + " mask" : "");
      }
      for (int layer = 0; layer < count; layer++) {
        String stored = op("Constant|" + input + layer);
        begin();
        x = attention(x, "", mask);
        x = context.isEmpty() ? x : attention(x, context, "");
        String up = op("Gelu", op("MatMul", op("Norm", op("Cast", x)), stored));
        x = op("Add", x, op("MatMul", op("Mul", up, op("Constant|half")), weight()));
        end();
      }
      return op("Norm", x);
    }

    private String attention(String x, String context, String mask) {
      String normed = op("Norm", x);
      String source = context.isEmpty() ? normed : context;
      String query = op("Reshape", op("MatMul", normed, weight()), op("Shape", normed));
      String key = op("MatMul", source, weight());
      if (context.isEmpty()) {
        exported.add(op("Transpose", key));
      }
      String shares = op("Softmax", op("MatMul", query, key), mask);
      return op("Add", x, op("MatMul", shares, op("MatMul", source, weight())));
    }

    String op(String kind, String... inputs) {
      float value = kind.startsWith("MatMul") || kind.startsWith("Conv") ? 10 : 1;
      String output = "t" + ops.size();
      ops.add(new Op(kind, value, List.of(inputs), List.of(output), List.of(), List.of()));
      return output;
    }

    String weight() {
      return "w" + ops.size();
    }

    void begin() {
      begun = ops.size();
    }

    void end() {
      layers.add(
          IntStream.range(begun, ops.size()).mapToObj(op -> "t" + op).collect(Collectors.toSet()));
    }

    Schedule schedule(List<Op> order) {
      Schedule.Builder builder = Schedule.builder();
      for (Op op : order) {
        builder.add(op.kind(), op.value(), op.inputs(), op.outputs());
        op.outputs().stream().filter(exported::contains).forEach(builder::export);
        op.inputs().stream().filter(name -> name.startsWith("w")).forEach(builder::weight);
      }
      return builder.build();
    }
  }
}
