package io.quern.jobs.option;

import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Reads the texts of the plain option types. */
final class Parsers {
  private Parsers() {}

  static boolean truth(String name, String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw refusal(name, "true or false", text);
    }
    return Boolean.parseBoolean(text);
  }

  static <N> Function<String, N> number(String name, Function<String, N> parser, boolean whole) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (NumberFormatException e) {
        boolean tooLarge = text.matches("[-+]?\\d+");
        throw refusal(
            name, tooLarge ? "a smaller number" : whole ? "a whole number" : "a number", text);
      }
    };
  }

  static <E extends Enum<E>> E constant(String name, Class<E> type, String text) {
    List<E> constants = List.of(type.getEnumConstants());
    List<String> names = constants.stream().map(Option::spell).toList();
    int index = names.indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
    if (index < 0) {
      throw refusal(name, "one of " + String.join(", ", names), text);
    }
    return constants.get(index);
  }

  static Map<String, String> pairs(String name, String label, List<String> texts) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String text : texts) {
      int equals = text.indexOf('=');
      if (equals < 0 || text.substring(0, equals).isBlank()) {
        throw refusal(name, label, text);
      }
      pairs.put(text.substring(0, equals).strip(), text.substring(equals + 1));
    }
    return pairs;
  }

  private static JobFailure refusal(String name, String wanted, String text) {
    return JobFailure.usage("--%s takes %s, not %s.".formatted(name, wanted, Texts.quote(text)));
  }
}
