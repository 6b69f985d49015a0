package io.quern.core.subgraph.layers;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;

/**
 * A graph as its ops and their <em>reads</em>, which are the filled input slots. Ops are numbered
 * with producers first, and reads op by op.
 */
public final class Dataflow {
  /** What an op does, as far as boundaries depend on it. */
  public enum Role {
    COMPUTES,
    /** Reads only its input's shape, so what it makes is no activation. */
    MEASURES,
    /** Changes a type for the sake of the op that follows. */
    CONVERTS,
    /** Stands for a weight, if all that it reads is constant. */
    ALIASES
  }

  /** What the search asks of a graph. */
  public interface Source {
    int size();

    int kind(int op);

    float value(int op);

    Role role(int op);

    /** A dotted path such as {@code encoder.layer.3.output}, or "". */
    String module(int op);

    /** Gives the op's filled slots in order, inputs first. */
    void slots(int op, Slots slots);
  }

  /** Takes an op's slots. Tensors have dense ids. */
  public interface Slots {
    void input(int slot, int tensor, boolean isWeight);

    void output(int slot, int tensor);
  }

  private final Source source;
  private final int[] forms;
  private final int[] firstReads;
  private final BitSet variables = new BitSet();
  private final BitSet activations = new BitSet();
  private final BitSet activationReads = new BitSet();

  // By read.
  private final IntArrayList tensors = new IntArrayList();
  private final IntArrayList readers = new IntArrayList();

  // By tensor.
  private final int[] producers;
  private final int[] outputSlots;
  private final int[] firstReaders;

  // The reads of each op's outputs.
  private final int[] firstUses;
  private final int[] uses;

  public Dataflow(Source source, int tensorCount) {
    this.source = source;
    int size = source.size();
    forms = new int[size];
    firstReads = new int[size + 1];
    producers = new int[tensorCount];
    outputSlots = new int[tensorCount];
    firstReaders = new int[tensorCount];
    Arrays.fill(producers, -1);
    Arrays.fill(firstReaders, size);
    Loader loader = new Loader();
    for (int op = 0; op < size; op++) {
      loader.load(op);
    }
    firstUses = new int[size + 1];
    uses = indexUses();
  }

  int size() {
    return forms.length;
  }

  /** Equal for ops of one kind with the same slots filled. */
  int form(int op) {
    return forms[op];
  }

  int kind(int op) {
    return source.kind(op);
  }

  float value(int op) {
    return source.value(op);
  }

  Role role(int op) {
    return source.role(op);
  }

  String module(int op) {
    return source.module(op);
  }

  /** Whether the op depends on weights alone. */
  boolean isConstant(int op) {
    return !variables.get(op);
  }

  /** Whether the op depends on the values of the graph's inputs, and not only on their shapes. */
  boolean makesActivation(int op) {
    return activations.get(op);
  }

  /** An op's first read. Its last is the one before the next op's first. */
  int firstRead(int op) {
    return firstReads[op];
  }

  boolean readsActivation(int read) {
    return activationReads.get(read);
  }

  int tensor(int read) {
    return tensors.getInt(read);
  }

  int reader(int read) {
    return readers.getInt(read);
  }

  /** The op that makes what is read, or -1. */
  int producer(int read) {
    return producers[tensor(read)];
  }

  int outputSlot(int read) {
    return outputSlots[tensor(read)];
  }

  /** The earliest op to read the same tensor. */
  int firstReader(int read) {
    return firstReaders[tensor(read)];
  }

  /** How many reads there are of the op's outputs. */
  int useCount(int op) {
    return firstUses[op + 1] - firstUses[op];
  }

  /** One of those reads. They ascend with the index. */
  int use(int op, int index) {
    return uses[firstUses[op] + index];
  }

  private int[] indexUses() {
    for (int read = 0; read < tensors.size(); read++) {
      if (producer(read) >= 0) {
        firstUses[producer(read)]++;
      }
    }
    for (int op = 0; op < size(); op++) {
      firstUses[op + 1] += firstUses[op];
    }
    int[] sorted = new int[firstUses[size()]];
    for (int read = tensors.size() - 1; read >= 0; read--) {
      if (producer(read) >= 0) {
        sorted[--firstUses[producer(read)]] = read;
      }
    }
    return sorted;
  }

  private final class Loader implements Slots {
    private final Object2IntOpenHashMap<IntArrayList> formIds = new Object2IntOpenHashMap<>();
    private final IntArrayList form = new IntArrayList();
    private int op;

    void load(int next) {
      op = next;
      form.clear();
      form.add(source.kind(op));
      source.slots(op, this);
      firstReads[op + 1] = tensors.size();
      forms[op] = formIds.getOrDefault(form, formIds.size());
      if (forms[op] == formIds.size()) {
        formIds.put(form.clone(), forms[op]);
      }
    }

    @Override
    public void input(int slot, int tensor, boolean isWeight) {
      int producer = producers[tensor];
      if (producer < 0 ? !isWeight : !isConstant(producer)) {
        variables.set(op);
      }
      if ((producer < 0 ? !isWeight : makesActivation(producer)) && role(op) != Role.MEASURES) {
        activations.set(op);
        activationReads.set(tensors.size());
      }
      form.add(slot);
      tensors.add(tensor);
      readers.add(op);
      firstReaders[tensor] = Math.min(firstReaders[tensor], op);
    }

    @Override
    public void output(int slot, int tensor) {
      form.add(~slot);
      producers[tensor] = op;
      outputSlots[tensor] = slot;
    }
  }
}
