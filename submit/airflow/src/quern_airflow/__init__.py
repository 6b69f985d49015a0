"""Runs Quern's Spark jobs as Airflow tasks."""

from quern_airflow.operator import QuernOperator

__all__ = ["QuernOperator"]
