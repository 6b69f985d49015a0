package io.quern.jobs.split;

import io.quern.jobs.input.TableRow;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What reading the label cells found beside the labels. Tasks send theirs through the shuffle. */
final class LabelNotes {
  private static final Set<String> BITS =
      Set.of("0", "1", "0.0", "1.0", "0.", "1.", "true", "false", "True", "False");

  /** The cells of one form, and one of them to show. */
  private static final class Sighting {
    long cells;
    final String place;
    final String cell;

    Sighting(String place, String cell) {
      this.place = place;
      this.cell = cell;
    }
  }

  private final Map<LabelForm, Sighting> forms = new EnumMap<>(LabelForm.class);
  private final Map<String, Long> dropped = new TreeMap<>();
  private long rowsWithRepeats;

  void saw(LabelForm form, TableRow row, int column, String columnName) {
    Sighting sighting = forms.get(form);
    if (sighting == null) {
      String cell =
          "%s in the column %s"
              .formatted(Texts.quote(String.valueOf(row.text(column))), Texts.quote(columnName));
      sighting = new Sighting(form.holdsLabels() ? row.place() : "", cell);
      forms.put(form, sighting);
    }
    sighting.cells++;
  }

  void sawRepeats() {
    rowsWithRepeats++;
  }

  void dropped(String code, long count) {
    dropped.merge(code, count, Long::sum);
    if (dropped.size() > Limits.LABELS) {
      throw JobFailure.badInput(
          "--label-map lacks more than %s. Check that --labels names the codes."
              .formatted(Texts.count(Limits.LABELS, "distinct code")));
    }
  }

  byte[] pack() {
    Packet.Writer out = new Packet.Writer().number(rowsWithRepeats).number(forms.size());
    forms.forEach(
        (form, seen) -> out.text(form.name()).text(seen.place).text(seen.cell).number(seen.cells));
    dropped.forEach((code, count) -> out.text(code).number(count));
    return out.take();
  }

  void addPacked(byte[] packed) {
    Packet.Reader in = new Packet.Reader(packed);
    rowsWithRepeats += in.number();
    for (int left = in.integer(); left > 0; left--) {
      LabelForm form = LabelForm.valueOf(in.text());
      Sighting sighting = new Sighting(in.text(), in.text());
      forms.computeIfAbsent(form, unseen -> sighting).cells += in.number();
    }
    while (in.hasMore()) {
      dropped(in.text(), in.number());
    }
  }

  /** Refuses cells that cannot all have been read rightly. */
  void checkForms(LabelCells cells) {
    forms.forEach(
        (form, one) ->
            forms.forEach(
                (otherForm, other) -> {
                  if (!form.agreesWith(otherForm)) {
                    throw disagreement(form, one, otherForm, other);
                  }
                }));
    if (cells.least() != null
        && !forms.containsKey(LabelForm.DICTIONARY)
        && !forms.containsKey(LabelForm.INDICATOR)) {
      throw JobFailure.usage(
          "--label-min needs dictionaries or indicator columns, and the cells are %s."
              .formatted(readAs()));
    }
  }

  private static JobFailure disagreement(
      LabelForm form, Sighting one, LabelForm otherForm, Sighting other) {
    boolean indicators = otherForm == LabelForm.INDICATOR;
    Sighting odd = indicators || one.cells < other.cells ? one : other;
    Sighting usual = odd == one ? other : one;
    return JobFailure.badInput(
        "%s: %s does not fit the %s read as %s, such as %s. %s"
            .formatted(
                odd.place,
                odd.cell,
                Texts.count(usual.cells, "cell"),
                (odd == one ? otherForm : form).description,
                usual.cell,
                indicators
                    ? "An indicator is 0, 1, true, false, yes or no. Give --label-min to count numbers from a value up, or --label-separator if the cells are labels."
                    : "Mend it, or say what joins labels with --label-separator ('none' for one label a cell)."));
  }

  /** Refuses labels that are plainly not what was meant, and warns of what was left out. */
  void checkLabels(JobContext context, List<String> labels) {
    if (forms.containsKey(LabelForm.LIST)
        && rowsWithRepeats > 0
        && !labels.isEmpty()
        && BITS.containsAll(labels)) {
      throw JobFailure.badInput(
          "The label cells are lists of zeros and ones, such as %s. Give the labels by name or number, or as one 0/1 column each."
              .formatted(forms.get(LabelForm.LIST).cell));
    }
    List<String> commonest =
        dropped.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(Map.Entry::getKey)
            .toList();
    if (labels.isEmpty() && !dropped.isEmpty()) {
      throw JobFailure.badInput(
          "--label-map has none of the codes, such as %s. Check the order of FROM and TO."
              .formatted(Texts.quoteAll(commonest)));
    } else if (!dropped.isEmpty()) {
      context.warn(
          "--label-map has no label for %s, and dropped %s of them: %s."
              .formatted(
                  Texts.count(dropped.size(), "code"),
                  Texts.count(droppedCount(), "occurrence"),
                  Texts.quoteAll(commonest)));
    } else if (labels.isEmpty() && !forms.isEmpty()) {
      context.warn("No row has a label, so no label was balanced. Check --labels and --label-min.");
    }
    Sighting missing = forms.get(LabelForm.MISSING);
    if (missing != null && !forms.containsKey(LabelForm.INDICATOR)) {
      context.warn(
          "NA, null or the like was read as no label in %s. With --label-separator it is a label."
              .formatted(Texts.count(missing.cells, "cell")));
    }
  }

  long droppedCodes() {
    return dropped.size();
  }

  long droppedCount() {
    return dropped.values().stream().mapToLong(Long::longValue).sum();
  }

  /** How the cells were read. A cell with one label is no news beside cells with several. */
  String readAs() {
    List<LabelForm> found = forms.keySet().stream().filter(LabelForm::holdsLabels).toList();
    if (found.isEmpty()) {
      return LabelForm.EMPTY.description;
    }
    return found.stream()
        .filter(form -> form != LabelForm.SINGLE || found.size() == 1)
        .map(form -> form.description)
        .collect(Collectors.joining(" and "));
  }
}
