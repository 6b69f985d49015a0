package io.quern.core.subgraph;

import io.quern.core.PublicApi;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The ops of one graph in an order that puts producers before consumers. Positions count from 0.
 *
 * <p>Immutable. Keeps 8 bytes an op, 16 an input or output and 12 a tensor, beside the names.
 */
@PublicApi
public final class Schedule {
  /** Far above any exported model, and low enough that every index fits an int. */
  public static final int MAX_OPS = 10_000_000;

  /** Inputs and outputs over all ops. */
  static final int MAX_TOUCHES = 100_000_000;

  final int[] kinds;
  final Wiring wiring;
  final List<Sequence> sequences;
  private final String[] kindNames;
  private final float[] kindValues;
  private final String[] tensorNames;
  private final BitSet weights;

  /** By op, up to the last that has one. */
  private final String[] modules;

  /** The op at {@code op} asks that positions {@code from <= p < to} stay together. */
  record Sequence(int op, int from, int to) {}

  private Schedule(Builder builder) {
    kinds = builder.kinds.toIntArray();
    kindNames = builder.kindNames.toArray(String[]::new);
    kindValues = builder.kindValues.toFloatArray();
    tensorNames = builder.tensorNames.toArray(String[]::new);
    weights = (BitSet) builder.weights.clone();
    modules = builder.modules.toArray(String[]::new);
    sequences = List.copyOf(builder.sequences);
    wiring =
        new Wiring(
            builder.firstTouches.toIntArray(),
            builder.tensors.toIntArray(),
            builder.slots.toIntArray(),
            builder.producers.toIntArray(),
            (BitSet) builder.exported.clone());
  }

  private Schedule(Schedule source, int[] order) {
    kinds = new int[order.length];
    for (int position = 0; position < order.length; position++) {
      kinds[position] = source.kinds[order[position]];
    }
    kindNames = source.kindNames;
    kindValues = source.kindValues;
    tensorNames = source.tensorNames;
    weights = source.weights;
    modules =
        source.modules.length == 0
            ? source.modules
            : Arrays.stream(order).mapToObj(source::module).toArray(String[]::new);
    sequences = List.of();
    wiring = source.wiring.reordered(order);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The number of ops. */
  public int size() {
    return kinds.length;
  }

  public String kind(int position) {
    return kindNames[kinds[position]];
  }

  /** What one stored copy of the op costs. */
  public float value(int position) {
    return kindValues[kinds[position]];
  }

  /** The tensors read, by slot. An empty slot is {@code ""}; trailing ones are left out. */
  public List<String> inputs(int position) {
    return bySlot(position, touch -> !wiring.isWrite(touch));
  }

  /** The tensors made, by slot. An empty slot is {@code ""}; trailing ones are left out. */
  public List<String> outputs(int position) {
    return bySlot(position, wiring::isWrite);
  }

  /** Those of the op's outputs that are also outputs of the graph. */
  public List<String> exported(int position) {
    List<String> names =
        bySlot(position, touch -> wiring.isWrite(touch) && wiring.escapes(touch, size()));
    names.removeIf(String::isEmpty);
    return names;
  }

  /** The dotted path of the module that the op belongs to, or "". */
  public String module(int position) {
    return position < modules.length ? modules[position] : "";
  }

  /** Whether any op asks to stay together with its neighbours. */
  public boolean hasSequences() {
    return !sequences.isEmpty();
  }

  int tensorCount() {
    return tensorNames.length;
  }

  boolean isWeight(int tensor) {
    return weights.get(tensor);
  }

  private List<String> bySlot(int position, IntPredicate wanted) {
    List<String> names = new ArrayList<>();
    for (int touch = wiring.first(position); touch < wiring.first(position + 1); touch++) {
      if (wanted.test(touch)) {
        while (names.size() < wiring.slot(touch)) {
          names.add("");
        }
        names.add(tensorNames[wiring.tensor(touch)]);
      }
    }
    return names;
  }

  /** Summed from the left, so that windows of the same kinds get the very same double. */
  double windowValue(int start, int length) {
    double sum = 0;
    for (int position = start; position < start + length; position++) {
      sum += value(position);
    }
    return sum;
  }

  /** The same graph with op {@code order[p]} at position p, and no sequences. */
  Schedule reordered(int[] order) {
    return new Schedule(this, order);
  }

  /** Takes ops in order. Every method may throw {@link InvalidScheduleException}. */
  public static final class Builder {
    private final Object2IntOpenHashMap<String> kindIds = new Object2IntOpenHashMap<>();
    private final Object2IntOpenHashMap<String> tensorIds = new Object2IntOpenHashMap<>();
    private final List<String> kindNames = new ArrayList<>();
    private final FloatArrayList kindValues = new FloatArrayList();
    private final List<String> tensorNames = new ArrayList<>();
    private final IntArrayList producers = new IntArrayList();
    private final BitSet exported = new BitSet();
    private final BitSet weights = new BitSet();
    private final List<String> modules = new ArrayList<>();
    private final IntArrayList kinds = new IntArrayList();
    private final IntArrayList firstTouches = IntArrayList.of(0);
    private final IntArrayList tensors = new IntArrayList();
    private final IntArrayList slots = new IntArrayList();
    private final List<Sequence> sequences = new ArrayList<>();

    private Builder() {}

    /**
     * Appends an op. Ops are interchangeable only if their kinds are equal. A tensor name of {@code
     * ""} is an empty slot, and a tensor that no op makes is an input of the graph.
     */
    public Builder add(String kind, float value, List<String> inputs, List<String> outputs) {
      kinds.add(kindId(kind, value));
      if (kinds.size() > MAX_OPS
          || (long) tensors.size() + inputs.size() + outputs.size() > MAX_TOUCHES) {
        throw fault(
            "passes a graph's limit of %s ops or %s inputs and outputs. Split the graph."
                .formatted(MAX_OPS, MAX_TOUCHES));
      }
      for (int slot = 0; slot < inputs.size(); slot++) {
        if (!inputs.get(slot).isEmpty()) {
          touch(inputs.get(slot), slot);
        }
      }
      for (int slot = 0; slot < outputs.size(); slot++) {
        if (!outputs.get(slot).isEmpty()) {
          make(outputs.get(slot), slot);
        }
      }
      firstTouches.add(tensors.size());
      return this;
    }

    /** Marks an output of the op added last as an output of the graph. */
    public Builder export(String tensor) {
      int id = tensorIds.getOrDefault(tensor, -1);
      if (id < 0 || producers.getInt(id) != last()) {
        throw fault("exports '" + tensor + "', which is not among its outputs.");
      }
      exported.set(id);
      return this;
    }

    /**
     * Marks a tensor that has been read, and that no op makes, as a stored constant. Only {@link
     * Outliner#layers} tells these from the graph's inputs.
     */
    public Builder weight(String tensor) {
      int id = tensorIds.getOrDefault(tensor, -1);
      if (id < 0 || producers.getInt(id) >= 0) {
        throw fault("marks '" + tensor + "' as a weight, which is no input of the graph.");
      }
      weights.set(id);
      return this;
    }

    /** Names the module of the op added last, as a dotted path: {@code encoder.layer.3.output}. */
    public Builder module(String path) {
      while (modules.size() <= last()) {
        modules.add("");
      }
      modules.set(last(), path);
      return this;
    }

    /** Appends an op of another schedule, with its exports and its module. */
    Builder copy(Schedule source, int position) {
      add(
          source.kind(position),
          source.value(position),
          source.inputs(position),
          source.outputs(position));
      source.exported(position).forEach(this::export);
      return source.module(position).isEmpty() ? this : module(source.module(position));
    }

    /** Asks, for the op added last, that positions {@code from <= p < to} stay together. */
    public Builder sequence(int from, int to) {
      if (from < 0 || from > last() || to <= last()) {
        throw fault("is outside its own sequence [%s, %s).".formatted(from, to));
      }
      if (hasSequence(last())) {
        throw fault("has two sequences. An op may declare one.");
      }
      if (to - from >= 2) {
        sequences.add(new Sequence(last(), from, to));
      }
      return this;
    }

    public Schedule build() {
      for (Sequence sequence : sequences) {
        if (sequence.to() > kinds.size()) {
          throw fault(
              sequence.op(),
              "has a sequence that ends at %s, but the graph has %s ops."
                  .formatted(sequence.to(), kinds.size()));
        }
      }
      Schedule schedule = new Schedule(this);
      requireProducersFirst(schedule.wiring);
      return schedule;
    }

    private void requireProducersFirst(Wiring wiring) {
      for (int touch = 0; touch < tensors.size(); touch++) {
        int reader = wiring.op(touch);
        int producer = wiring.producer(touch);
        if (!wiring.isWrite(touch) && producer >= reader) {
          String reads = "reads '" + tensorNames.get(wiring.tensor(touch)) + "'";
          throw fault(
              reader,
              wiring.dependsOn(producer, reader)
                  ? reads + ", which op " + producer + " makes from its output: a cycle."
                  : reads + " before op " + producer + " makes it. Put producers first.");
        }
      }
    }

    private int kindId(String kind, float value) {
      if (!(value >= 0 && Float.isFinite(value))) {
        throw new InvalidScheduleException(
            kinds.size(), kind, "has the value " + value + ". Values are finite and at least 0.");
      }
      int id = kindIds.computeIfAbsent(kind, unused -> kindNames.size());
      if (id == kindNames.size()) {
        kindNames.add(kind);
        kindValues.add(value);
      } else if (kindValues.getFloat(id) != value) {
        throw new InvalidScheduleException(
            kinds.size(),
            kind,
            "has the value %s, but op %s of the same kind has %s. Equal kinds need equal values."
                .formatted(value, kinds.indexOf(id), kindValues.getFloat(id)));
      }
      return id;
    }

    private void make(String tensor, int slot) {
      int id = touch(tensor, Wiring.outputSlot(slot));
      int earlier = producers.set(id, last());
      if (earlier >= 0) {
        throw fault(
            "makes '%s', which op %s makes too. Give each tensor its own name."
                .formatted(tensor, earlier));
      }
    }

    private int touch(String tensor, int slot) {
      int id = tensorIds.computeIfAbsent(tensor, unused -> tensorNames.size());
      if (id == tensorNames.size()) {
        tensorNames.add(tensor);
        producers.add(-1);
      }
      tensors.add(id);
      slots.add(slot);
      return id;
    }

    private boolean hasSequence(int op) {
      return !sequences.isEmpty() && sequences.get(sequences.size() - 1).op() == op;
    }

    private int last() {
      if (kinds.isEmpty()) {
        throw new IllegalStateException("Add an op first.");
      }
      return kinds.size() - 1;
    }

    private InvalidScheduleException fault(String fault) {
      return fault(last(), fault);
    }

    private InvalidScheduleException fault(int position, String fault) {
      return new InvalidScheduleException(position, kindNames.get(kinds.getInt(position)), fault);
    }
  }
}
