"""Runs on a Dask scheduler and workers on loopback."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from faults import Project, is_gone, wait_for
from mdabench.harness import Method
from mdabench.harness.nodes import Setup
from mdabench.harness.packing import pack_method


@pytest.fixture
def cluster(project, tmp_path, monkeypatch):
    """A real scheduler and two workers on loopback, with a store and a folder of their own."""
    from distributed import Client, LocalCluster

    monkeypatch.setenv("FAULT", "hang()")
    (tmp_path / "node").mkdir()
    settings = os.environ | {"MDABENCH_CACHE": str(tmp_path / "node" / "store")}
    quiet = {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as local, Client(local) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command += ["--nthreads", "1", "--no-nanny"]
        workers = [
            subprocess.Popen(
                command, cwd=tmp_path / "node", env=settings, stderr=subprocess.DEVNULL
            )
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=60)
            yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_run_survives_a_lost_worker(project, undisturbed, cluster):
    process = project.start("--scheduler", cluster.scheduler.address)
    hanging = project.hanging()
    # The remaining fits can only use the copies that travelled.
    for name in ("mine.py", "helper.py"):
        (project.folder / name).unlink()
    psutil.Process(hanging[0]).parent().kill()
    process.communicate(timeout=60)
    assert process.returncode == 0
    assert project.metrics == undisturbed
    wait_for(lambda: all(map(is_gone, hanging)))

    again = Project(project.folder)
    again.run(scheduler=cluster, bypass_store=True)
    assert again.metrics == undisturbed
    assert cluster.status == "running"


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_frees_the_cluster(project, undisturbed, cluster, sent):
    process = project.start("--scheduler", cluster.scheduler.address)
    hanging = project.hanging()
    process.send_signal(sent)
    process.communicate(timeout=30)
    wait_for(lambda: all(map(is_gone, hanging)))
    project.run(scheduler=cluster)
    assert project.metrics == undisturbed


def test_a_node_computes_what_this_machine_would_or_refuses(project, cluster, monkeypatch):
    class Signed(Method):
        def predict(self, data):
            return (
                data.associations.sum(axis=0) * float(Path("sign").read_text()) + data.associations
            )

    for sign in ("1", "-1"):
        (folder := project.folder / sign).mkdir()
        (folder / "sign").write_text(sign)
        monkeypatch.chdir(folder)
        there = project.run(methods=Signed, scheduler=cluster)
        assert there.failures.empty
        assert there.metrics.equals(project.run(methods=Signed, bypass_store=True).metrics)

    monkeypatch.setenv("FAULT", "None")
    (failure,) = project.run(scheduler=cluster).failures["cause"]
    assert "another value of the variable FAULT" in failure


def test_other_libraries_and_other_code_on_a_node_are_named():
    here = Setup.here(pack_method("katz"))
    assert here.differences(here) == []
    libraries = here.libraries | {"numpy": "1.0"}
    node = replace(here, libraries=libraries, modules=here.modules | {"mdabench.methods.katz": ""})
    assert here.differences(node) == [f"numpy 1.0, not {np.__version__}", "other code in mdabench"]
