from dataclasses import replace

import pytest

from mdabench.harness import Method, load_dataset, run
from support import TINY


class Broken(Method):
    def predict(self, data):
        raise RuntimeError("<b>singular</b> 100% of the time")


class Noise(Method):
    """Random scores, under a citation that BibTeX would choke on."""

    citation = "Müller & O'Neil {unbalanced. 100% β-Journal, 2020."

    def predict(self, data):
        return data.rng.random(data.associations.shape)


@pytest.fixture(scope="session")
def awkward_names():
    return {
        "a_b & 5% <script>alert(1)</script>": "katz",
        "=SUM(A1) $x$ #1": "rwrh",
        "[_]\\input{x} ~^|β--é 漢": Noise,
        "__proto__": "random",
    }


@pytest.fixture(scope="session")
def stored_run(tmp_path_factory, awkward_names):
    """Two data sets, one of them leaking, under two protocols, with a method that fails."""
    out = tmp_path_factory.mktemp("run")
    run(
        datasets={
            "set_1 </script>": "synthetic[mirnas=60,diseases=40,links=600]",
            "open": replace(load_dataset(TINY), exposes_links=True),
        },
        protocols=["pair-wise", "disease-wise"],
        methods={**awkward_names, "broken": Broken},
        jobs=1,
        out=out,
    )
    return out


@pytest.fixture(scope="session")
def three_datasets():
    datasets = [TINY.replace("]", f",seed={seed}]") for seed in range(3)]
    return run(datasets=datasets, methods=["katz", "random", "rwrh"], folds=3, jobs=1)
