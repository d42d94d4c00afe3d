"""What several test modules share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mdabench.harness import Recipe, Side, Similarity, TrainingData, load_dataset
from mdabench.harness.registry import registry

ROOT = Path(__file__).parent.parent
TINY = "synthetic[mirnas=40,diseases=24,links=240]"


def _absent(reason):
    if os.environ.get("MDABENCH_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def real_data(name=""):
    """A path in the folder of real data. Skips the test where that is absent."""
    folder = os.environ.get("MDABENCH_DATA")
    if not folder or not (Path(folder) / "hmdd-v3.2-788x374").is_dir():
        _absent("needs the real data: set MDABENCH_DATA")
    if not (Path(folder) / name).exists():
        _absent(f"needs {name} in MDABENCH_DATA")
    return Path(folder) / name


def program(name):
    """The path of an installed program. Skips the test where it is absent."""
    return shutil.which(name) or _absent(f"needs the program {name}")


def golden_table(name):
    folder = os.environ.get("MDABENCH_GOLDEN")
    if not folder or not Path(folder).is_dir():
        _absent("needs the reference outputs: set MDABENCH_GOLDEN")
    return pd.read_csv(Path(folder) / f"{name}.tsv", sep="\t", index_col=0)


def golden(name):
    return golden_table(name).to_numpy(float, copy=True)


def golden_data():
    """The 60 x 40 input of the reference outputs, in its own order."""
    links = golden_table("input/associations")

    def side(names, key, file, **more):
        mask = golden(f"input/{file}_mask") > 0
        given = Similarity(tuple(names), golden(f"input/{file}"), available=mask)
        return Side(tuple(names), {key: given, "gip": Recipe("gip"), **more})

    layer = Similarity.network(links.index, golden("input/mirna_layer2"))
    return TrainingData(
        links.to_numpy(float),
        side(links.index, "functional", "mirna_functional", layer2=layer),
        side(links.columns, "semantic", "disease_semantic"),
        np.random.default_rng(0),
    )


def training_data(dataset=TINY, seed=0):
    """All of a data set's links as training data."""
    data = load_dataset(dataset)
    return TrainingData(data.matrix(), data.mirnas, data.diseases, np.random.default_rng(seed))


SHORTENED = {"epochs": 2, "iterations": 5, "episodes": 2, "trees": 5}


def shortened(name):
    """The registered method with its training cut short."""
    method = registry().load("methods", name)()
    lengths = {
        field: min(most, value)
        for field, value in method.parameters.items()
        for word, most in SHORTENED.items()
        if field.endswith(word)
    }
    return method.replace(**lengths)


def _runs_by_default(name):
    try:
        plugin = registry().load("methods", name)
    except ValueError:
        return True  # The test then fails with the reason, and hides no other.
    return all(hasattr(plugin, field) for field in plugin.parameter_types)


def built_in_methods():
    """The registered methods that need no parameter."""
    return list(filter(_runs_by_default, registry().offers("methods")))


def command_line(*arguments):
    return [sys.executable, "-Pm", "mdabench.harness.cli", *map(str, arguments)]


def cli(*arguments, **options):
    """Run mdabench as a user would, in a process of its own."""
    return subprocess.run(command_line(*arguments), capture_output=True, text=True, **options)
