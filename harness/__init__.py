"""mdabench's Python interface. Names load on first use, which keeps the command line quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mdabench.harness.data import Dataset as Dataset
    from mdabench.harness.data import Side as Side
    from mdabench.harness.errors import InputError as InputError
    from mdabench.harness.experiment import Experiment as Experiment
    from mdabench.harness.exporting import splits as splits
    from mdabench.harness.folds import Fold as Fold
    from mdabench.harness.folds import Protocol as Protocol
    from mdabench.harness.gate.checking import check as check
    from mdabench.harness.housekeeping import manage_store as manage_store
    from mdabench.harness.inspection import inspect as inspect
    from mdabench.harness.listing import list_plugins as list_plugins
    from mdabench.harness.loading import DataSource as DataSource
    from mdabench.harness.loading import load_dataset as load_dataset
    from mdabench.harness.merging import report as report
    from mdabench.harness.method import Method as Method
    from mdabench.harness.method import Range as Range
    from mdabench.harness.output import Report as Report
    from mdabench.harness.prediction import predict as predict
    from mdabench.harness.registry import hookimpl as hookimpl
    from mdabench.harness.reproduction import reproduce as reproduce
    from mdabench.harness.results import Results as Results
    from mdabench.harness.runner import run as run
    from mdabench.harness.similarity import Recipe as Recipe
    from mdabench.harness.similarity import Similarity as Similarity
    from mdabench.harness.training import Inputs as Inputs
    from mdabench.harness.training import TrainingData as TrainingData
    from mdabench.harness.verification import verify as verify

_NAMES_IN = {
    "data": ["Dataset", "Side"],
    "errors": ["InputError"],
    "experiment": ["Experiment"],
    "folds": ["Fold", "Protocol"],
    "housekeeping": ["manage_store"],
    "inspection": ["inspect"],
    "listing": ["list_plugins"],
    "loading": ["DataSource", "load_dataset"],
    "method": ["Method", "Range"],
    "output": ["Report"],
    "registry": ["hookimpl"],
    "results": ["Results"],
    "runner": ["run"],
    "similarity": ["Recipe", "Similarity"],
    "verification": ["verify"],
    "exporting": ["splits"],
    "merging": ["report"],
    "gate.checking": ["check"],
    "prediction": ["predict"],
    "reproduction": ["reproduce"],
    "training": ["Inputs", "TrainingData"],
}
MODULE_OF = {name: f"{__name__}.{module}" for module, names in _NAMES_IN.items() for name in names}

if not TYPE_CHECKING:
    __all__ = list(MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(MODULE_OF[name]), name)
