"""An Airflow DAG that runs a Ballast study for each logical date, and compares it with the run before."""

from functools import partial
from typing import Any

from airflow.sdk import DAG, BaseOperator, task
from ballast_tasks import Settings, compare_with_previous, run_study, spark_submit, stop_spark_submit

settings = Settings.load()


class StudyOperator(BaseOperator):
    def execute(self, context: Any) -> None:
        run_study(settings, context["dag_run"], partial(spark_submit, settings, on_cluster=True))

    def on_kill(self) -> None:
        stop_spark_submit()


@task
def compare(**context: Any) -> None:
    compare_with_previous(settings, context["dag_run"], context["ti"])


with DAG("ballast_nightly", **settings.dag_options()):
    StudyOperator(task_id="study") >> compare()
