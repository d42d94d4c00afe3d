"""Every command and its Python twin: wall-clock seconds from an empty store, and again."""

import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest

from mdabench.harness import check, load_dataset, run
from support import cli, real_data

# DATA is the data set, and OUT a new folder. The method is quick, so the harness's cost shows.
COMMANDS = {
    "list": ("list methods", "list_plugins('methods')"),
    "inspect": ("inspect DATA", "inspect('DATA')"),
    "run": (
        "run --dataset DATA --method katz --out OUT",
        "run(datasets='DATA', methods='katz', out='OUT')",
    ),
    "report": ("report ../run --out OUT", "report('../run', out='OUT')"),
    "check": ("check ../baseline.json", "check('../baseline.json')"),
    "verify": ("verify katz --dataset DATA", "verify('katz', 'DATA')"),
    "splits": (
        "splits --dataset DATA --folds 2 --out OUT",
        "splits(datasets='DATA', folds=2, out='OUT')",
    ),
    "predict": (
        "predict --dataset DATA --method katz --out OUT",
        "predict('DATA', 'katz', out='OUT')",
    ),
    "reproduce": (
        "reproduce simnetrlmda --table 1",
        "reproduce('simnetrlmda', parts=['table 1'])",
    ),
    "store": ("store", "manage_store()"),
}
SIZED = ("inspect", "run", "report", "check", "verify", "splits", "predict")
TWICE = """
import time
for out in ("first", "again"):
    started = time.perf_counter()
    import mdabench.harness
    mdabench.harness.{}
    print(time.perf_counter() - started)
"""


@pytest.fixture(scope="module", params=["small", "large"])
def project(request, tmp_path_factory):
    """A folder with a run and a baseline of the data set, and that data set's name."""
    real_data()
    folder, data = tmp_path_factory.mktemp(request.param), "hmdd-v2.0-550"
    if request.param == "large":
        made = load_dataset("synthetic[mirnas=3000,diseases=5000,links=100000,seed=7]")
        pairs = {
            "miRNA": [made.mirnas.names[row] for row in made.ends[0]],
            "disease": [made.diseases.names[column] for column in made.ends[1]],
        }
        data = str(folder / "links.csv")
        pd.DataFrame(pairs).to_csv(data, index=False)
    results = run(datasets=data, methods="katz", out=folder / "run")
    check(folder / "baseline.json", update=True, from_run=results)
    return folder, data


def in_a_shell(command, folder):
    for out in ("first", "again"):
        started = time.perf_counter()
        cli(*command.replace("OUT", out).split(), cwd=folder, check=True)
        yield time.perf_counter() - started


def in_python(call, folder):
    """One process, as in a notebook: the first call pays for the imports."""
    script = TWICE.format(call.replace("'OUT'", "out"))
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder)
    yield from map(float, printed.split())


@pytest.mark.parametrize("interface", ["shell", "python"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command(benchmark, report_line, request, project, empty_store, name, interface):
    home, data = project
    if data.endswith(".csv") and name not in SIZED:
        pytest.skip("it takes no data set")
    folder = home / f"{name}-{interface}"
    folder.mkdir()
    command, call = (text.replace("DATA", data) for text in COMMANDS[name])
    timed = in_a_shell(command, folder) if interface == "shell" else in_python(call, folder)
    first, again = benchmark.pedantic(list, [timed])
    shutil.rmtree(folder)  # The large folds fill gigabytes.
    report_line(f"{request.node.callspec.id}: {first:.2f} s, then {again:.2f} s")
