package io.quern.jobs.features;

import io.quern.jobs.command.InputOptions;
import io.quern.jobs.command.Outcome;
import io.quern.jobs.command.PublishingCommand;
import io.quern.jobs.command.Sources;
import io.quern.jobs.features.binning.FeaturePlan;
import io.quern.jobs.features.bundle.BundleReport;
import io.quern.jobs.features.bundle.BundleRows;
import io.quern.jobs.features.bundle.Unpacking;
import io.quern.jobs.features.source.FeatureChoice;
import io.quern.jobs.input.InputFile;
import io.quern.jobs.input.InputFiles;
import io.quern.jobs.input.ReadOptions;
import io.quern.jobs.input.Table;
import io.quern.jobs.output.PublishedRun;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = BundleCommand.NAME,
    description = "Bins a wide table and packs its exclusive features into few columns.")
public final class BundleCommand extends PublishingCommand {
  static final String NAME = "bundle";

  @Mixin InputOptions input = new InputOptions();
  @Mixin FeatureFlags features = new FeatureFlags();

  @Option(
      names = "--keep",
      paramLabel = "COLUMNS",
      description = "Copy these columns as they are, such as the target.")
  List<String> keep = new ArrayList<>();

  @Option(
      names = "--max-bins",
      paramLabel = "N",
      description = "Bins of a numeric feature, its missing bin included. Default: 255.")
  @Nullable Integer maxBins;

  @Option(
      names = "--plan",
      paramLabel = "DIR",
      description = "Pack under the bins and flocks of this earlier bundle.")
  @Nullable String plan;

  @Option(
      names = "--unpack",
      description =
          "Read the bundle that --input names, and write a column of bins for each feature.")
  boolean unpack;

  @Override
  protected Work prepare(JobContext context, Sources sources) throws IOException {
    if (unpack) {
      return prepareUnpacking(context, sources);
    }
    FeatureChoice choice = features.choice();
    PublishedRun earlier = plan == null ? null : sources.earlierRun("--plan", plan, NAME);
    if (earlier != null) {
      if (shapesPlan()) {
        throw JobFailure.usage(
            "--plan fixes the features and their bins. Leave out --max-bins, --categorical and --numeric.");
      }
      choice.missing =
          Stream.concat(earlier.option("missing").stream(), choice.missing.stream())
              .distinct()
              .toList();
    }
    BundleOptions options =
        new BundleOptions.Builder(choice)
            .keep(keep.toArray(String[]::new))
            .maxBins(maxBins == null ? BundleOptions.DEFAULT_MAX_BINS : maxBins)
            .build();
    FeatureFlags.Located located = features.locate(input.locate(context, sources), sources);
    return draft -> {
      FeaturePlan given = earlier == null ? null : FeaturePlan.read(earlier);
      BundleResult result =
          Bundle.run(
              context, located.open(choice, keep.stream().map(name -> name)), given, options);
      context.phase("Packing the rows");
      draft.write(BundleRows.TABLE, result.packing.rows().schema, result.packing.rows().rows());
      result.unpersist();
      result.packing.layout().table().write(draft);
      return new Outcome(result.summary(), BundleReport.of(result.packing));
    };
  }

  private Work prepareUnpacking(JobContext context, Sources sources) throws IOException {
    if (plan != null
        || shapesPlan()
        || features.id != null
        || !keep.isEmpty()
        || !features.drop.isEmpty()) {
      throw JobFailure.usage(
          "--unpack takes only --input, which is a bundle's folder, and --output.");
    }
    PublishedRun run = sources.earlierRun("--input", input.onlyPath("--unpack"), NAME);
    return draft -> {
      FeaturePlan layout = FeaturePlan.read(run);
      List<InputFile> files =
          InputFiles.list(
              context,
              List.of(Storage.show(Storage.child(run.folder(), BundleRows.TABLE))),
              List.of());
      Unpacking unpacking = new Unpacking(Table.read(context, files, ReadOptions.DEFAULT), layout);
      context.phase("Unpacking the rows");
      long rows = draft.write(BundleRows.TABLE, unpacking.schema(), unpacking.rows());
      layout.table().write(draft);
      Map<String, Object> summary = new LinkedHashMap<>();
      summary.put("rows", rows);
      summary.put("features", layout.features().size());
      summary.put("flocks", layout.plan().flocks());
      return new Outcome(summary, BundleReport.ofUnpacking(layout, rows));
    };
  }

  private boolean shapesPlan() {
    return maxBins != null || !features.categorical.isEmpty() || !features.numeric.isEmpty();
  }
}
