package io.quern.jobs.outline.model;

import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The module that an exporter says each node came from, as a dotted path. */
final class ModulePaths {
  /**
   * PyTorch's newer exporter lists a node's modules here, outermost first, and last its own name.
   */
  private static final String NAME_SCOPES = "pkg.torch.onnx.name_scopes";

  private static final Pattern QUOTED = Pattern.compile("'([^']*)'");

  /** The paths become names of functions and labels of charts. */
  private static final Pattern UNUSUAL = Pattern.compile("[^\\p{L}\\p{N}_.-]");

  private final Map<String, String> byFolder = new HashMap<>();

  /** Gives "" for a node that names none. Equal paths are one string. */
  String of(NodeProto node) {
    for (StringStringEntryProto entry : node.getMetadataPropsList()) {
      if (entry.getKey().equals(NAME_SCOPES)) {
        List<String> scopes =
            QUOTED.matcher(entry.getValue()).results().map(found -> found.group(1)).toList();
        return scopes.size() < 2 ? "" : dotted(scopes.get(scopes.size() - 2));
      }
    }
    // The older one, and TensorFlow, name nodes like files: /encoder/layer.3/output/Add.
    String name = node.getName();
    return dotted(name.substring(0, Math.max(0, name.lastIndexOf('/'))));
  }

  private String dotted(String folder) {
    return byFolder.computeIfAbsent(folder, ModulePaths::join);
  }

  /** The items of a sequence repeat its name, as in {@code /layer1/layer1.0/conv1}. */
  private static String join(String folder) {
    List<String> names = new ArrayList<>();
    for (String name : StringUtils.split(folder, '/')) {
      if (!names.isEmpty() && name.startsWith(names.get(names.size() - 1) + ".")) {
        names.remove(names.size() - 1);
      }
      names.add(name);
    }
    return UNUSUAL.matcher(String.join(".", names)).replaceAll("_");
  }
}
