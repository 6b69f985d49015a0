package io.quern.jobs.command;

import io.quern.jobs.output.Draft;
import io.quern.jobs.output.Identity;
import io.quern.jobs.output.Manifest;
import io.quern.jobs.output.OutputFolder;
import io.quern.jobs.output.OutputFolder.Policy;
import io.quern.jobs.report.ReportPage;
import io.quern.jobs.run.Build;
import io.quern.jobs.run.JobContext;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Progress;
import io.quern.jobs.run.Secrets;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A job that publishes an output folder, and does nothing when that folder is up to date. */
public abstract class PublishingCommand extends JobCommand {
  // The files that --input and --include find are in the identity, however they were spelled.
  private static final Set<String> WITHOUT_EFFECT =
      Set.of("--input", "--include", "--output", "--overwrite", CONFIG, RESULT, VERBOSE, "--help");

  /** A job whose options are checked and whose files are listed. */
  protected interface Work {
    Outcome run(Draft draft) throws IOException;
  }

  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "DIR",
      order = -2,
      description = "Where the run is published.")
  String output = "";

  @Option(names = "--overwrite", order = -1, description = "Replace an earlier Quern run there.")
  boolean overwrite;

  /** Checks the options and names everything to be read through {@code sources}, without Spark. */
  protected abstract Work prepare(JobContext context, Sources sources) throws IOException;

  @Override
  protected final String destination() {
    return output;
  }

  @Override
  protected final Ending execute(JobContext context, Progress progress) throws IOException {
    Path folder = context.storage().resolve(output);
    Sources sources = new Sources(context, folder);
    Work work = prepare(context, sources);
    Identity identity =
        new Identity(spec.name(), Build.VERSION, optionValues(), sources.identity());

    try (OutputFolder target = new OutputFolder(context, folder, identity, policy(sources))) {
      if (!result.isEmpty()) {
        target.tolerate(context.storage().resolve(result));
      }
      Manifest same = target.upToDate().orElse(null);
      if (same != null) {
        same.warnings().forEach(context::warn);
        return ending(same, target + " is up to date.");
      }
      Draft draft = target.start();
      Manifest manifest;
      try {
        Outcome outcome = work.run(draft);
        progress.phase("Publishing");
        new ReportPage(spec.name(), outcome.report(), context.warnings(), shownOptions(identity))
            .write(draft.create("report.html"));
        manifest = target.seal(draft, findings(outcome, context, progress));
      } catch (Exception e) {
        // Whatever went wrong, these are the likelier causes, and the ones to report.
        target.requireAttempt();
        sources.requireUnchanged();
        throw e;
      }
      return ending(
          target.publish(manifest, sources::requireUnchanged), "Published in " + target + ".");
    }
  }

  private static OutputFolder.Findings findings(
      Outcome outcome, JobContext context, Progress progress) {
    String failedCheck = outcome.failedCheck();
    return new OutputFolder.Findings(
        failedCheck == null ? 0 : JobFailure.Kind.CHECK.status(),
        Objects.toString(failedCheck, ""),
        outcome.summary(),
        context.warnings(),
        progress.timings());
  }

  private Policy policy(Sources sources) {
    if (overwrite || (sources.continuesOutput() && sources.readsCatalog())) {
      return Policy.OVERWRITE;
    }
    return sources.continuesOutput()
        ? Policy.UPDATE
        : sources.readsCatalog() ? Policy.NEW_ONLY : Policy.KEEP;
  }

  private static Ending ending(Manifest manifest, String success) {
    return Ending.of(
        manifest.status(),
        manifest.status() == 0 ? success : manifest.message(),
        manifest.summary(),
        manifest.warnings());
  }

  /** Every option that has a value, by its name without dashes. */
  private Map<String, List<String>> optionValues() {
    Map<String, List<String>> values = new TreeMap<>();
    for (OptionSpec option : spec.options()) {
      List<String> texts = texts(option.getValue()).map(Secrets::hide).toList();
      if (!texts.isEmpty() && !WITHOUT_EFFECT.contains(option.longestName())) {
        values.put(option.longestName().substring(2), texts);
      }
    }
    return values;
  }

  /** A condition can name patients, and a report is passed around. */
  private static Map<String, List<String>> shownOptions(Identity identity) {
    Map<String, List<String>> shown = new TreeMap<>(identity.options());
    shown.replace("where", List.of("(see the manifest)"));
    return shown;
  }

  private static Stream<String> texts(@Nullable Object value) {
    if (value == null || value.equals(false)) {
      return Stream.empty();
    } else if (value instanceof Collection<?> items) {
      return items.stream().flatMap(PublishingCommand::texts);
    } else if (value instanceof Map<?, ?> entries) {
      return entries.entrySet().stream().map(Object::toString);
    }
    return Stream.of(
        value instanceof Enum<?> choice
            ? choice.name().toLowerCase(Locale.ROOT)
            : value.toString());
  }
}
