package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import io.quern.core.subgraph.Outline;
import io.quern.core.subgraph.Outlines;
import io.quern.core.subgraph.Schedule;
import io.quern.jobs.outline.search.InvalidGraph;
import io.quern.jobs.outline.search.Searcher;
import java.util.ArrayList;
import java.util.List;

/**
 * The matches of a whole model. The main graph is searched first. Then the bodies of the nodes that
 * lie in no window are searched together, so that branches share their matches, and so on inwards.
 * The positions of the main graph are followed by those of each level that has a match.
 */
public final class ModelOutline {
  /** A node, by its scope and its index there. */
  public record Place(Scope scope, int index) {}

  private final ModelProto model;
  private final Scope main;
  private final Outline outline;

  /** By original position. */
  private final List<Place> places;

  private ModelOutline(ModelProto model, Scope main, Outline outline, List<Place> places) {
    this.model = model;
    this.main = main;
    this.outline = outline;
    this.places = places;
  }

  public static ModelOutline search(ModelProto model, Searcher searcher) {
    Scope main = Scope.main(model);
    Outline outline = searcher.search(OnnxSchedule.of(model, List.of(main)));
    List<Place> places = places(List.of(main));
    List<Outline> levels = new ArrayList<>(List.of(outline));
    List<Scope> bodies = bodiesInLine(outline, places);
    while (!bodies.isEmpty()) {
      Outline level;
      try {
        Schedule schedule = OnnxSchedule.of(model, bodies);
        level = searcher.searchTogether(schedule, ends(bodies));
      } catch (InvalidGraph unsearchable) {
        break; // Bodies are only copied, then, and it is for a runtime to judge them.
      }
      List<Place> own = places(bodies);
      if (!level.matches().isEmpty()) {
        levels.add(level);
        places.addAll(own);
      }
      bodies = bodiesInLine(level, own);
    }
    return new ModelOutline(model, main, Outlines.join(levels), places);
  }

  /** The same model with another outline of the same schedule. */
  public ModelOutline with(Outline other) {
    return new ModelOutline(model, main, other, places);
  }

  public ModelProto model() {
    return model;
  }

  public Scope main() {
    return main;
  }

  public Outline outline() {
    return outline;
  }

  public Place place(int position) {
    return places.get(outline.originalPosition(position));
  }

  public Scope scope(int position) {
    return place(position).scope();
  }

  public NodeProto node(int position) {
    return scope(position).graph().getNode(place(position).index());
  }

  /** Whether all that the op makes follows from weights and constants. */
  public boolean isConstant(int position) {
    return node(position).getOutputList().stream().allMatch(scope(position)::isConstant);
  }

  /** The tensors that an op reads, by slot: the node's inputs, and then those of its bodies. */
  public List<String> inputs(int position) {
    List<String> inputs = outline.schedule().inputs(position);
    int prefix = OnnxSchedule.prefix(scope(position)).length();
    return inputs.stream().map(name -> name.isEmpty() ? name : name.substring(prefix)).toList();
  }

  private static List<Place> places(List<Scope> scopes) {
    List<Place> places = new ArrayList<>();
    for (Scope scope : scopes) {
      for (int index = 0; index < scope.graph().getNodeCount(); index++) {
        places.add(new Place(scope, index));
      }
    }
    return places;
  }

  private static int[] ends(List<Scope> scopes) {
    int[] ends = new int[scopes.size()];
    for (int index = 0; index < ends.length; index++) {
      ends[index] = (index == 0 ? 0 : ends[index - 1]) + scopes.get(index).graph().getNodeCount();
    }
    return ends;
  }

  private static List<Scope> bodiesInLine(Outline level, List<Place> places) {
    return level.topLevel().stream()
        .filter(step -> !step.isCall())
        .map(step -> places.get(level.originalPosition(step.position())))
        .flatMap(place -> place.scope().bodies(place.index()).stream())
        .toList();
  }
}
