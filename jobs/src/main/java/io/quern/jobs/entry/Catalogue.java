package io.quern.jobs.entry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quern.jobs.output.Json;
import io.quern.jobs.run.Build;
import io.quern.jobs.run.JobFailure;
import io.quern.jobs.run.Texts;
import java.util.List;
import java.util.Optional;

/** The jobs of a build, by name. */
public final class Catalogue {
  private final List<JobDefinition> jobs;

  public Catalogue(JobDefinition... jobs) {
    this.jobs = List.of(jobs);
  }

  public List<JobDefinition> all() {
    return jobs;
  }

  public Optional<JobDefinition> find(String name) {
    return jobs.stream().filter(job -> job.name().equals(name)).findFirst();
  }

  public JobDefinition named(String name) {
    return find(name)
        .orElseThrow(
            () ->
                JobFailure.usage(
                    "%s is not a job. The jobs are %s."
                        .formatted(
                            Texts.quote(name),
                            String.join(", ", jobs.stream().map(JobDefinition::name).toList()))));
  }

  public List<JobDescription> describe() {
    return jobs.stream().map(JobDescription::of).toList();
  }

  /** Every job and option, for programs in other languages. */
  public String json() {
    ObjectNode all = Json.MAPPER.createObjectNode().put("version", Build.VERSION);
    for (JobDescription job : describe()) {
      ObjectNode entry = all.withArrayProperty("jobs").addObject();
      entry.put("name", job.name()).put("description", job.description());
      entry.put("destination", named(job.name()).destination().name());
      for (JobDescription.OptionDescription option : job.options()) {
        entry
            .withArrayProperty("options")
            .addObject()
            .put("name", option.name())
            .put("type", option.type())
            .put("label", option.label())
            .put("help", option.help())
            .put("default", option.defaultValue().orElse(null))
            .put("repeatable", option.repeatable())
            .put("required", option.required())
            .set("choices", Json.MAPPER.valueToTree(option.choices()));
      }
    }
    return all.toPrettyString();
  }
}
