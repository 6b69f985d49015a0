package io.quern.jobs.outline.rewrite;

import static java.util.Comparator.comparing;

import io.quern.core.subgraph.Match;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outline.Step;
import io.quern.core.subgraph.Outlines;
import io.quern.core.subgraph.Signature;
import io.quern.jobs.outline.model.ModelOutline;
import io.quern.jobs.outline.model.Scope;
import io.quern.jobs.outline.rewrite.OpSupport.Level;
import io.quern.jobs.outline.search.BlockNames;
import io.quern.jobs.outline.search.Finding.Note;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Chooses the windows that become calls. The others stay in line. */
final class SafeMatches {
  /** The most functions that {@code onnx.checker} takes. */
  private static final int MOST_FUNCTIONS = 10_000;

  /** The checker takes calls 100 deep. The rest is room for the model's own functions. */
  private static final int DEEPEST_CALLS = 64;

  private final ModelOutline found;
  private final OpSupport support;

  // By position, and by match as found.
  private final Level[] levels;
  private final Level[] matchLevels;

  private final Set<Note> notes = EnumSet.noneOf(Note.class);

  private Outline outline;

  /** For each match that is left, its index among those found. */
  private List<Integer> origins;

  SafeMatches(ModelOutline found, OpSupport support) {
    this.found = found;
    this.support = support;
    outline = found.outline();
    origins = IntStream.range(0, outline.matches().size()).boxed().toList();
    levels = new Level[outline.schedule().size()];
    Arrays.setAll(levels, position -> support.level(found.node(position)));
    matchLevels = outline.matches().stream().map(this::worstLevel).toArray(Level[]::new);
    Set<Window> inLine = unwritable();
    do {
      leaveInLine(inLine);
      inLine = untyped();
    } while (!inLine.isEmpty());
  }

  ModelOutline chosen() {
    return found.with(outline);
  }

  /** The index, among the matches found, of one that was chosen. */
  int origin(int match) {
    return origins.get(match);
  }

  /** Why windows that were worth a call stay in line. */
  Set<Note> notes() {
    return notes;
  }

  private record Window(int match, int start) {}

  private Set<Window> unwritable() {
    int[] depths = new int[outline.matches().size()];
    List<Integer> writable = new ArrayList<>();
    for (int index : BlockNames.innerFirst(outline)) {
      depths[index] =
          1
              + outline.body(index).stream()
                  .filter(Step::isCall)
                  .mapToInt(step -> depths[step.match()])
                  .max()
                  .orElse(0);
      if (isTrivial(outline.matches().get(index))) {
        continue;
      }
      if (level(index) == Level.REFUSED) {
        notes.add(Note.OPS_LEFT_IN_LINE);
      } else if (depths[index] > DEEPEST_CALLS
          || Signature.of(outline, index).outputs().isEmpty()) {
        notes.add(Note.MATCHES_LEFT_IN_LINE);
      } else {
        writable.add(index);
      }
    }
    int room = Math.max(0, MOST_FUNCTIONS - found.model().getFunctionsCount());
    if (writable.size() > room) {
      notes.add(Note.MATCHES_LEFT_IN_LINE);
      writable.sort(comparing(index -> -outline.saving(index)));
    }
    Set<Integer> kept = new HashSet<>(writable.subList(0, Math.min(room, writable.size())));
    Set<Window> inLine = new HashSet<>();
    for (int index = 0; index < depths.length; index++) {
      for (int start : kept.contains(index) ? new int[0] : outline.matches().get(index).starts()) {
        inLine.add(new Window(index, start));
      }
    }
    return inLine;
  }

  /** One node, or constants only: no reader is helped by calling that. */
  private boolean isTrivial(Match match) {
    return match.length() == 1
        || Arrays.stream(match.starts())
            .allMatch(at -> IntStream.range(at, at + match.length()).allMatch(found::isConstant));
  }

  /**
   * The calls whose outputs would lack a type. An op without a schema gives none, and the checker
   * forgives that only later in the same graph or function. So such an op must stand in the graph
   * before the call, or else the graph must declare the call's outputs.
   */
  private Set<Window> untyped() {
    Set<Window> inLine = new HashSet<>();
    Set<Scope> forgiving = new HashSet<>();
    Map<Integer, Signature> signatures = new HashMap<>();
    for (Step step : outline.topLevel()) {
      Scope scope = found.scope(step.position());
      Level level = step.isCall() ? level(step.match()) : Level.STANDARD;
      if (!step.isCall() && support.silencesChecker(found.node(step.position()))) {
        forgiving.add(scope);
      } else if (level == Level.UNKNOWN
          || (level != Level.STANDARD && !forgiving.contains(scope))) {
        boolean declared =
            isDeclared(
                step, signatures.computeIfAbsent(step.match(), at -> Signature.of(outline, at)));
        if (!declared || !forgivesItself(step.match())) {
          inLine.add(new Window(step.match(), step.position()));
          // Should the window's own ops not do so, the next round comes back to the later calls.
          forgiving.add(scope);
          notes.add(Note.UNTYPED_LEFT_IN_LINE);
        }
      }
    }
    return inLine;
  }

  /** Whether the first op without a schema stands in the match's own body, not in an inner one. */
  private boolean forgivesItself(int match) {
    return outline.body(match).stream()
        .filter(
            step ->
                (step.isCall() ? level(step.match()) : levels[step.position()]) != Level.STANDARD)
        .findFirst()
        .filter(step -> !step.isCall() && support.silencesChecker(found.node(step.position())))
        .isPresent();
  }

  private boolean isDeclared(Step call, Signature signature) {
    return signature.outputs().stream()
        .map(slot -> found.node(call.position() + slot.offset()).getOutput(slot.index()))
        .allMatch(tensor -> found.scope(call.position()).declaredType(tensor).isPresent());
  }

  private Level worstLevel(Match match) {
    int start = match.starts()[0];
    return Arrays.stream(levels, start, start + match.length())
        .reduce(Level.STANDARD, OpSupport::worse);
  }

  private Level level(int match) {
    return matchLevels[origin(match)];
  }

  private void leaveInLine(Set<Window> windows) {
    List<Match> matches = new ArrayList<>();
    List<Integer> kept = new ArrayList<>();
    for (int index = 0; index < origins.size(); index++) {
      int own = index;
      Match match = outline.matches().get(index);
      int[] starts =
          Arrays.stream(match.starts())
              .filter(at -> !windows.contains(new Window(own, at)))
              .toArray();
      if (starts.length > 1) {
        matches.add(Match.of(match.length(), starts));
        kept.add(origins.get(index));
      }
    }
    outline = Outlines.withMatches(outline, matches);
    origins = kept;
  }
}
