package io.quern.jobs.vocab.formats;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.quern.core.bpe.ByteAlphabet;
import io.quern.core.bpe.Training;
import io.quern.core.pieces.PiecePattern;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/** Writes a trained tokenizer for Hugging Face's libraries and for tiktoken. */
public final class TokenizerFiles {
  private static final String BYTE_LEVEL =
      "{\"type\": \"ByteLevel\", \"add_prefix_space\": false, \"trim_offsets\": false, \"use_regex\": false}";

  private TokenizerFiles() {}

  public static void writeJson(Training training, PiecePattern pattern, OutputStream out)
      throws IOException {
    JsonGenerator json = new JsonFactory().createGenerator(out).useDefaultPrettyPrinter();
    json.writeStartObject();
    json.writeStringField("version", "1.0");
    for (String step : List.of("truncation", "padding", "normalizer", "post_processor")) {
      json.writeNullField(step);
    }
    writeSpecialTokens(training.specials(), json);
    writePreTokenizer(pattern, json);
    json.writeFieldName("decoder");
    json.writeRawValue(BYTE_LEVEL);
    writeModel(training, json);
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  /** Lines of a token's bytes in Base64 and its id. tiktoken takes the special tokens apart. */
  public static void writeTiktoken(Training training, Writer out) throws IOException {
    IntStream bytes =
        IntStream.range(0, ByteAlphabet.SIZE).map(value -> training.specials().size() + value);
    IntStream merged = training.merges().stream().mapToInt(Training.Merge::token);
    for (int id : IntStream.concat(bytes, merged).sorted().toArray()) {
      out.write(Base64.getEncoder().encodeToString(training.tokens().get(id)) + " " + id + "\n");
    }
  }

  private static void writeSpecialTokens(List<String> specials, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart("added_tokens");
    for (int id = 0; id < specials.size(); id++) {
      json.writeStartObject();
      json.writeNumberField("id", id);
      json.writeStringField("content", specials.get(id));
      for (String trait : List.of("single_word", "lstrip", "rstrip", "normalized")) {
        json.writeBooleanField(trait, false);
      }
      json.writeBooleanField("special", true);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writePreTokenizer(PiecePattern pattern, JsonGenerator json)
      throws IOException {
    json.writeObjectFieldStart("pre_tokenizer");
    json.writeStringField("type", "Sequence");
    json.writeArrayFieldStart("pretokenizers");
    json.writeStartObject();
    json.writeStringField("type", "Split");
    json.writeObjectFieldStart("pattern");
    json.writeStringField("Regex", pattern.expression());
    json.writeEndObject();
    json.writeStringField("behavior", "Isolated");
    json.writeBooleanField("invert", false);
    json.writeEndObject();
    json.writeRawValue(BYTE_LEVEL);
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeModel(Training training, JsonGenerator json) throws IOException {
    json.writeObjectFieldStart("model");
    json.writeStringField("type", "BPE");
    for (String unused :
        List.of("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix")) {
      json.writeNullField(unused);
    }
    for (String unused : List.of("fuse_unk", "byte_fallback", "ignore_merges")) {
      json.writeBooleanField(unused, false);
    }
    json.writeObjectFieldStart("vocab");
    for (int id = 0; id < training.tokens().size(); id++) {
      json.writeNumberField(training.spelling(id), id);
    }
    json.writeEndObject();
    json.writeArrayFieldStart("merges");
    for (Training.Merge merge : training.merges()) {
      String[] pair = {training.spelling(merge.left()), training.spelling(merge.right())};
      json.writeArray(pair, 0, pair.length);
    }
    json.writeEndArray();
    json.writeEndObject();
  }
}
