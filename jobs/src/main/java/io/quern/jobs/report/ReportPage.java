package io.quern.jobs.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.WriterOutput;
import io.quern.jobs.run.Build;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** A report as one HTML file that needs no network. */
public record ReportPage(
    String job, Report report, List<String> warnings, Map<String, List<String>> options) {
  private static final ClassLoader LOADER = ReportPage.class.getClassLoader();

  /** Writes the page and closes the stream. */
  public void write(OutputStream out) throws IOException {
    TemplateEngine engine =
        TemplateEngine.createPrecompiled(
            null, ContentType.Html, LOADER, "io.quern.jobs.report.pages");
    try (Writer writer = new BufferedWriter(new OutputStreamWriter(out, UTF_8))) {
      engine.render("report.jte", this, new WriterOutput(writer));
    }
  }

  public String style() {
    return resource("io/quern/jobs/report/report.css");
  }

  public String script() {
    return resource(
            "META-INF/resources/webjars/echarts/" + Build.ECHARTS_VERSION + "/echarts.min.js")
        + "\n"
        + resource("io/quern/jobs/report/report.js");
  }

  private static String resource(String name) {
    try {
      return IOUtils.resourceToString(name, UTF_8, LOADER);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
