package io.quern.jobs.run;

import java.util.Locale;
import java.util.ResourceBundle;

/** The versions that Maven built with. */
public final class Build {
  private static final ResourceBundle VALUES =
      ResourceBundle.getBundle("io.quern.jobs.run.build", Locale.ROOT);

  public static final String VERSION = VALUES.getString("version");
  public static final String ECHARTS_VERSION = VALUES.getString("echarts");

  private Build() {}
}
