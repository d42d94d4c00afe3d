"""The script and the plugin package in examples/, used as their readers would."""

import json
import os
import shutil
import subprocess
import sys

from support import ROOT, cli

EXAMPLES = ROOT / "examples"


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_script_runs_a_class_and_an_object_in_parallel(tmp_path):
    _, *rows = python(EXAMPLES / "from_script.py", cwd=tmp_path).splitlines()
    assert sorted(row.split()[2] for row in rows) == ["degree", "low-rank", "low-rank[rank=50]"]


def test_an_installed_package_adds_a_method_a_data_set_a_protocol_and_a_report(tmp_path):
    package, site = shutil.copytree(EXAMPLES / "plugin", tmp_path / "plugin"), tmp_path / "site"
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    python("-m", "pip", "install", *offline, "--target", site, package)
    installed = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}

    added = "--method neighbour-vote --dataset blocks --protocol rare-diseases"
    done = cli("run", *added.split(), "--folds", 3, "--jobs", 1, "--out", "out", **installed)
    assert done.returncode == 0, done.stdout + done.stderr
    leader, _ = json.loads((tmp_path / "out" / "leaderboard.json").read_text())
    assert {"neighbour-vote", "blocks", "rare-diseases"} < set(leader.values())
    assert "1 passed" in python("-m", "pytest", "--import-mode=importlib", package, **installed)
