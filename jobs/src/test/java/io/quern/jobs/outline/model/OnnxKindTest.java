package io.quern.jobs.outline.model;

import static io.quern.jobs.outline.onnx.Models.branch;
import static io.quern.jobs.outline.onnx.Models.node;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.NodeProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OnnxKindTest {
  @Test
  void spellsPlainAttributesInOrderOfName() {
    NodeProto.Builder conv = node("Conv", "x", "y").setDomain("ai.onnx");
    conv.addAttributeBuilder().setName("pads").setType(AttributeType.INTS).addInts(1).addInts(2);
    conv.addAttributeBuilder()
        .setName("mode")
        .setType(AttributeType.STRING)
        .setS(ByteString.copyFromUtf8("same"));
    conv.addAttributeBuilder().setName("alpha").setType(AttributeType.FLOAT).setF(0.1f);
    assertThat(kind(conv)).isEqualTo("Conv|alpha=0.1|mode='same'|pads=[1,2]");
  }

  @Test
  void aConstantIsKnownByItsDataAndNotItsName() {
    assertThat(kind(constant("one", "1234")))
        .isEqualTo(kind(constant("other", "1234")))
        .isNotEqualTo(kind(constant("one", "1235")));
  }

  @Test
  void domainsOverloadsAndFieldsOfLaterVersionsKeepNodesApart() {
    UnknownFieldSet later =
        UnknownFieldSet.newBuilder()
            .addField(99, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
            .build();
    assertThat(
            Stream.of(
                    node("F", "x", "y"),
                    node("F", "x", "y").setDomain("custom"),
                    node("F", "x", "y").setOverload("half"),
                    node("F", "x", "y").setUnknownFields(later))
                .map(OnnxKindTest::kind))
        .doesNotHaveDuplicates();
  }

  @Test
  void bodiesAreComparedByWiringAndCaptureOuterNamesAtEveryDepth() {
    NodeProto.Builder one =
        branch("y", node("Sub", "p q", "t"), branch("u", node("Mul", "t r", "v")));
    NodeProto.Builder renamed =
        branch("z", node("Sub", "b a", "s"), branch("w", node("Mul", "s c", "x")));
    NodeProto.Builder rewired =
        branch("y", node("Sub", "p q", "t"), branch("u", node("Mul", "r t", "v")));
    NodeProto.Builder shared =
        branch("y", node("Sub", "p q", "t"), branch("u", node("Mul", "t p", "v")));

    assertThat(new OnnxKind(one.build()).captured()).containsExactly("p", "q", "condition", "r");
    assertThat(kind(one)).isEqualTo(kind(renamed)).isNotIn(kind(rewired), kind(shared));
  }

  private static NodeProto.Builder constant(String name, String data) {
    NodeProto.Builder constant = node("Constant", "", name);
    constant
        .addAttributeBuilder()
        .setName("value")
        .setType(AttributeType.TENSOR)
        .getTBuilder()
        .setName(name)
        .setRawData(ByteString.copyFromUtf8(data));
    return constant;
  }

  private static String kind(NodeProto.Builder node) {
    return new OnnxKind(node.build()).text();
  }
}
