package io.quern.jobs.features.screen;

import io.quern.core.boost.BoostOptions;
import io.quern.core.boost.Objective;
import io.quern.core.tune.Search;
import io.quern.core.tune.Setting;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.input.table.ColumnNames;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code --param} settings, which go by LightGBM's names. */
public final class BoostSettings {
  private static final int DEFAULT_MAX_BIN = 255;
  private static final String OBJECTIVE = "objective";
  private static final String MAX_BIN = "max_bin";
  private static final String PATIENCE = "early_stopping_round";
  private static final String POSITIVE_WEIGHT = "scale_pos_weight";
  private static final String CONSTRAINTS = "interaction_constraints";

  /** A bracket or comma, a name in either kind of quotes, or a bare name. */
  private static final Pattern TOKEN =
      Pattern.compile("\\s*+(?:([\\[\\],])|\"([^\"]*+)\"|'([^']*+)'|([^\\[\\],]++))");

  private static final Pattern FEATURE_NUMBER = Pattern.compile("\\d{1,9}");
  private static final Map<String, BiConsumer<BoostOptions.Builder, String>> SETTERS = setters();

  private final Map<String, String> values;

  /** Checks every setting, as far as that needs no data. */
  public BoostSettings(Map<String, String> values) {
    this.values = new LinkedHashMap<>(values);
    options();
  }

  private static Map<String, BiConsumer<BoostOptions.Builder, String>> setters() {
    Map<String, BiConsumer<BoostOptions.Builder, String>> setters = new LinkedHashMap<>();
    setters.put("num_iterations", (options, text) -> options.numIterations(Integer.parseInt(text)));
    setters.put("learning_rate", (options, text) -> options.learningRate(decimal(text)));
    setters.put("num_leaves", (options, text) -> options.numLeaves(Integer.parseInt(text)));
    setters.put("max_depth", (options, text) -> options.maxDepth(Integer.parseInt(text)));
    setters.put(
        "min_data_in_leaf", (options, text) -> options.minDataInLeaf(Integer.parseInt(text)));
    setters.put("lambda_l2", (options, text) -> options.lambdaL2(decimal(text)));
    setters.put(MAX_BIN, (options, text) -> maxBin(text));
    setters.put(OBJECTIVE, (options, text) -> options.objective(objective(text)));
    setters.put("feature_fraction", (options, text) -> options.featureFraction(decimal(text)));
    setters.put(
        "feature_fraction_bynode", (options, text) -> options.featureFractionByNode(decimal(text)));
    setters.put(
        "feature_fraction_seed",
        (options, text) -> options.featureFractionSeed(Integer.parseInt(text)));
    setters.put(PATIENCE, (options, text) -> Integer.parseInt(text));
    setters.put(POSITIVE_WEIGHT, (options, text) -> options.scalePosWeight(decimal(text)));
    setters.put("cat_smooth", (options, text) -> options.catSmooth(decimal(text)));
    setters.put(
        "max_cat_threshold", (options, text) -> options.maxCatThreshold(Integer.parseInt(text)));
    setters.put(CONSTRAINTS, (options, text) -> groups(text));
    return setters;
  }

  /** All the settings but the constraints, which need the features' names. */
  public BoostOptions.Builder optionsFor(Target target) {
    if (scalesPositives() && target.objective != Objective.BINARY) {
      throw JobFailure.usage(
          "--param scale_pos_weight needs a target of two classes. Weigh other rows with --weight.");
    }
    return options().objective(target.objective).numClass(Math.max(2, target.classes.size()));
  }

  public boolean scalesPositives() {
    return decimal(values.getOrDefault(POSITIVE_WEIGHT, "1")) != 1;
  }

  /**
   * Makes a model's search, if it is to be tuned or stopped early. The given settings are pinned.
   */
  public Optional<Supplier<Search>> search(boolean tune) {
    Map<Setting, Double> pinned = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      Optional.ofNullable(values.get(setting.key()))
          .ifPresent(text -> pinned.put(setting, decimal(text)));
    }
    // As in LightGBM, 0 or less turns early stopping off.
    int patience = Math.max(0, Integer.parseInt(values.getOrDefault(PATIENCE, "0")));
    if (tune) {
      return Optional.of(() -> Search.tuning(pinned, patience));
    }
    return patience == 0
        ? Optional.empty()
        : Optional.of(() -> Search.earlyStopping(pinned, patience));
  }

  private BoostOptions.Builder options() {
    BoostOptions.Builder options = BoostOptions.builder();
    values.forEach(
        (name, text) -> {
          BiConsumer<BoostOptions.Builder, String> setter = SETTERS.get(name);
          if (setter == null) {
            throw JobFailure.usage(
                "--param has no setting %s. It takes %s."
                    .formatted(Texts.quote(name), String.join(", ", SETTERS.keySet())));
          }
          try {
            setter.accept(options, text);
          } catch (NumberFormatException e) {
            throw JobFailure.usage(
                "--param %s: %s is not a number of the kind that it takes."
                    .formatted(name, Texts.quote(text)));
          } catch (IllegalArgumentException e) {
            throw JobFailure.usage("--param " + e.getMessage());
          }
        });
    return options;
  }

  public Optional<Objective> objective() {
    return Optional.ofNullable(values.get(OBJECTIVE)).map(BoostSettings::objective);
  }

  public int maxBin() {
    String text = values.get(MAX_BIN);
    return text == null ? DEFAULT_MAX_BIN : maxBin(text);
  }

  /** An entry is a feature's name, else its number from 0, else a glob. */
  public List<int[]> constraints(List<String> names) {
    Map<String, Integer> numbers = new HashMap<>();
    names.forEach(name -> numbers.put(name, numbers.size()));
    Function<String, Stream<Integer>> resolve =
        entry -> {
          if (numbers.containsKey(entry) || !FEATURE_NUMBER.matcher(entry).matches()) {
            return ColumnNames.resolve(names, List.of(entry)).stream().map(numbers::get);
          }
          if (Integer.parseInt(entry) >= names.size()) {
            throw JobFailure.usage(
                "--param %s: there is no feature %s. They are numbered from 0 to %d."
                    .formatted(CONSTRAINTS, entry, names.size() - 1));
          }
          return Stream.of(Integer.valueOf(entry));
        };
    return groups(values.getOrDefault(CONSTRAINTS, "")).stream()
        .map(group -> group.stream().flatMap(resolve).mapToInt(Integer::intValue).toArray())
        .toList();
  }

  /** Reads {@code [a,b],[c]}, with or without brackets around it all. */
  private static List<List<String>> groups(String text) {
    List<List<String>> groups = new ArrayList<>();
    List<String> open = new ArrayList<>();
    int depth = 0;
    boolean valid = true;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      String mark = token.group(1);
      if (mark == null) {
        valid &= depth > 0;
        open.add(
            token.group(2) != null
                ? token.group(2)
                : token.group(3) != null ? token.group(3) : token.group(4).strip());
      } else if (mark.equals("[")) {
        valid &= ++depth <= 2 && open.isEmpty();
      } else if (mark.equals("]")) {
        valid &= --depth >= 0;
        if (!open.isEmpty()) {
          groups.add(open);
          open = new ArrayList<>();
        }
      }
    }
    if (!valid || depth != 0) {
      throw new IllegalArgumentException(
          "%s takes groups such as [age,sex],[ward], not %s."
              .formatted(CONSTRAINTS, Texts.quote(text)));
    }
    return groups;
  }

  private static Objective objective(String text) {
    return Arrays.stream(Objective.values())
        .filter(objective -> objective.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "objective must be regression, binary or multiclass, not %s."
                        .formatted(Texts.quote(text))));
  }

  private static int maxBin(String text) {
    int bins = Integer.parseInt(text);
    if (bins < 2 || bins > FeaturePlan.MOST_BINS) {
      throw new IllegalArgumentException(
          "max_bin must be from 2 to %d, not %d.".formatted(FeaturePlan.MOST_BINS, bins));
    }
    return bins;
  }

  // Double.parseDouble would take "1f".
  private static double decimal(String text) {
    return new BigDecimal(text).doubleValue();
  }
}
