"""What Airflow has recorded of a run."""

from airflow.models.taskinstance import clear_task_instances
from airflow.providers.common.compat.version_compat import AIRFLOW_V_3_0_PLUS
from airflow.utils.session import create_session
from sqlalchemy import select

if AIRFLOW_V_3_0_PLUS:
    from airflow.dag_processing.dagbag import DagBag
    from airflow.models.asset import AssetEvent
    from airflow.models.xcom import XComModel
else:
    from airflow.models.dagbag import DagBag
    from airflow.models.dataset import DatasetEvent as AssetEvent
    from airflow.models.xcom import BaseXCom as XComModel


def parse(path):
    bag = DagBag(path)
    assert not bag.import_errors
    if not AIRFLOW_V_3_0_PLUS:  # Its `dag.test` does not register aliases, as the scheduler would.
        bag.sync_to_db()
    return bag.dags


def endings(run):
    """Each task's state and number of tries."""
    return {task.task_id: (str(task.state), task.try_number) for task in run.get_task_instances()}


def returned(run, task_id):
    with create_session() as session:
        query = select(XComModel).filter_by(
            dag_id=run.dag_id, run_id=run.run_id, task_id=task_id, key="return_value"
        )
        return [xcom.value for xcom in session.scalars(query)]


def asset_events(run):
    """The extras of the run's events, by the asset's URI."""
    with create_session() as session:
        query = select(AssetEvent).filter_by(source_dag_id=run.dag_id, source_run_id=run.run_id)
        return {event.uri: event.extra for event in session.scalars(query)}


def clear_and_run(dag, run, task_id):
    """Clears one task as the web page does. `dag.test` would start the whole run afresh."""
    from airflow.sdk.definitions.dag import _run_task

    with create_session() as session:
        clear_task_instances([run.get_task_instance(task_id, session=session)], session)
    with create_session() as session:
        cleared = run.get_task_instance(task_id, session=session)
        cleared.try_number += 1
    _run_task(ti=cleared, task=dag.get_task(task_id))
