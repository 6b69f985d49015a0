package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.protobuf.MessageLite;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What makes nodes interchangeable, as {@code domain:op_type|attribute=value|...}. Tensors and
 * bodies appear as hashes that ignore names. The outer tensors that a body reads count as inputs.
 */
final class OnnxKind {
  private static final Pattern PLAIN_TEXT = Pattern.compile("[\\w ,.>-]{0,64}");

  /** Longer lists are data, not settings that anyone would read. */
  private static final int LONGEST_LIST = 16;

  /** 128 bits, because a collision would give a wrong model without a sign. */
  private static final int HASH_BYTES = 16;

  private final String text;
  private final Map<String, String> captured = new LinkedHashMap<>();
  private int localNames;

  OnnxKind(NodeProto node) {
    String domain = OnnxGraphs.domain(node.getDomain());
    StringBuilder kind =
        new StringBuilder(domain.isEmpty() ? "" : domain + ":").append(node.getOpType());
    if (!node.getOverload().isEmpty()) {
      kind.append("|#overload=").append(node.getOverload());
    }
    node.getAttributeList().stream()
        .sorted(Comparator.comparing(AttributeProto::getName))
        .forEachOrdered(
            attribute ->
                kind.append('|').append(attribute.getName()).append('=').append(value(attribute)));
    // Fields of a later ONNX may change what the node means.
    if (node.getUnknownFields().getSerializedSize() > 0) {
      kind.append('|').append(hash(node.getUnknownFields()));
    }
    text = kind.toString();
  }

  /** The outer tensors that a graph reads. */
  static List<String> capturedBy(GraphProto body) {
    return new OnnxKind(
            NodeProto.newBuilder().addAttribute(AttributeProto.newBuilder().setG(body)).build())
        .captured();
  }

  String text() {
    return text;
  }

  /** The outer tensors that the node's bodies read, in order of first use. */
  List<String> captured() {
    return List.copyOf(captured.keySet());
  }

  private String value(AttributeProto attribute) {
    AttributeProto.AttributeType type = attribute.getType();
    if (type == AttributeProto.AttributeType.INT) {
      return Long.toString(attribute.getI());
    } else if (type == AttributeProto.AttributeType.FLOAT) {
      return NumberOutput.toString(attribute.getF(), true); // The same digits on every JDK.
    } else if (type == AttributeProto.AttributeType.INTS
        && attribute.getIntsCount() <= LONGEST_LIST) {
      return attribute.getIntsList().toString().replace(" ", "");
    } else if (type == AttributeProto.AttributeType.STRING
        && PLAIN_TEXT.matcher(attribute.getS().toStringUtf8()).matches()) {
      return "'" + attribute.getS().toStringUtf8() + "'";
    }
    AttributeProto.Builder nameless = attribute.toBuilder();
    removeNames(nameless, Map.of());
    return hash(nameless.build());
  }

  private void removeNames(AttributeProto.Builder attribute, Map<String, String> scope) {
    attribute.clearDocString();
    if (attribute.hasT()) {
      attribute.getTBuilder().clearName().clearDocString();
    }
    OnnxGraphs.forBodies(attribute, body -> removeNames(body, new HashMap<>(scope)));
  }

  /** Numbers a body's own tensors, and apart from them the outer ones, in order of appearance. */
  private void removeNames(GraphProto.Builder body, Map<String, String> scope) {
    OnnxGraphs.givenNames(body.build()).forEach(name -> define(name, scope));
    body.clearName().clearDocString().clearMetadataProps();
    for (TensorProto.Builder tensor : body.getInitializerBuilderList()) {
      tensor.setName(use(tensor.getName(), scope));
    }
    for (NodeProto.Builder node : body.getNodeBuilderList()) {
      node.clearName().clearDocString().clearMetadataProps();
      for (int slot = 0; slot < node.getInputCount(); slot++) {
        node.setInput(slot, use(node.getInput(slot), scope));
      }
      node.getAttributeBuilderList().forEach(attribute -> removeNames(attribute, scope));
      for (int slot = 0; slot < node.getOutputCount(); slot++) {
        node.setOutput(slot, define(node.getOutput(slot), scope));
      }
    }
    body.getOutputList().forEach(output -> use(output.getName(), scope));
    OnnxGraphs.forgetDimensionNames(body);
    for (List<ValueInfoProto.Builder> values : OnnxGraphs.declaredValues(body)) {
      for (ValueInfoProto.Builder value : values) {
        value.setName(
            scope.getOrDefault(value.getName(), captured.getOrDefault(value.getName(), "")));
      }
    }
  }

  private String define(String name, Map<String, String> scope) {
    String number = name.isEmpty() ? "" : "local" + localNames++;
    scope.put(name, number);
    return number;
  }

  private String use(String name, Map<String, String> scope) {
    String local = name.isEmpty() ? "" : scope.get(name);
    return local != null
        ? local
        : captured.computeIfAbsent(name, unused -> "outer" + captured.size());
  }

  private static String hash(MessageLite message) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      message.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return "#" + HexFormat.of().formatHex(digest.digest(), 0, HASH_BYTES);
    } catch (IOException | NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
