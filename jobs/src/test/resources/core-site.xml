<configuration>
  <property>
    <name>fs.faulty.impl</name>
    <value>io.quern.jobs.output.FaultyDisk</value>
  </property>
</configuration>
