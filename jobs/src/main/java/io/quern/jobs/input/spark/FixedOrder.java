package io.quern.jobs.input.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/** Marks a relation whose every scan gives the same rows, in the same partitions and order. */
public interface FixedOrder {
  /** Whether the rows are such a relation's, with only columns chosen or made, and rows dropped. */
  static boolean holdsFor(Dataset<Row> rows) {
    return holdsFor(rows.queryExecution().analyzed());
  }

  private static boolean holdsFor(LogicalPlan plan) {
    if (plan instanceof Project project) {
      return holdsFor(project.child());
    } else if (plan instanceof Filter filter) {
      return holdsFor(filter.child());
    }
    return plan instanceof LogicalRelation leaf && leaf.relation() instanceof FixedOrder;
  }
}
