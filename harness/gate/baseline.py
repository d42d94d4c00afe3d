"""A baseline file: an experiment, its fingerprints, and the AUC and AUPR that it gave."""

import json
import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, MinLen
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from mdabench.harness.board import Measure
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment import LEAK_MARK
from mdabench.harness.negatives import NEGATIVE_SETS
from mdabench.harness.output import write_atomically
from mdabench.harness.results import Results
from mdabench.harness.spec import format_spec, parse_spec

GATED = {
    f"{metric}, {negatives}": Measure(negatives, metric)
    for negatives in NEGATIVE_SETS
    for metric in ("auc", "aupr")
}
DECIMALS = 5


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Tolerance(_Strict):
    drop: Annotated[float, Ge(0)] = 0.005
    rise: Annotated[float, Ge(0)] = 0.03


class Tolerances(_Strict):
    auc: Tolerance = Tolerance()
    aupr: Tolerance = Tolerance()


def _gated(name: str) -> str:
    if name not in GATED:
        raise unknown("measure", name, GATED)
    return name


Figures = Annotated[dict[Annotated[str, AfterValidator(_gated)], float], MinLen(1)]


class Standing(_Strict):
    dataset: str
    protocol: str
    data_fingerprint: str
    folds_fingerprint: str
    methods: Annotated[dict[str, Figures], MinLen(1)]


class Baseline(_Strict):
    format: Literal[1] = 1
    tolerances: Tolerances = Tolerances()
    experiment: dict[str, Any]
    """As in an experiment file, with paths relative to the baseline's folder."""
    boards: Annotated[list[Standing], MinLen(1)]

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"There is no baseline {path}. Create it with --update.")
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not a baseline: {error}.") from None
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "the file"
            raise InputError(
                f"{path} is not a baseline that this mdabench reads: {place}: {problem['msg']}."
            ) from None

    @classmethod
    def of(cls, results: Results, folder: Path, tolerances: Tolerances) -> Self:
        record = results.record
        experiment = {
            "datasets": _members(record["datasets"], folder),
            "methods": _members(record["methods"], folder),
            "protocols": list(dict.fromkeys(board.protocol for board in results.boards)),
            **{name: value for name, value in record["settings"].items() if value is not None},
        }
        return cls(tolerances=tolerances, experiment=experiment, boards=standings(results))

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n")


def standings(results: Results) -> list[Standing]:
    return [
        Standing.model_construct(
            dataset=board.dataset,
            protocol=board.protocol,
            data_fingerprint=board.data["fingerprint"],
            folds_fingerprint=board.facts["folds_fingerprint"],
            methods={
                method: {
                    name: round(mean, DECIMALS)
                    for name, measure in GATED.items()
                    if not math.isnan(mean := board.mean(method, measure))
                }
                for method in sorted(board.ranking)
            },
        )
        for board in results.boards
    ]


def _members(described: dict[str, dict[str, Any]], folder: Path) -> list[str | dict[str, str]]:
    members: list[str | dict[str, str]] = []
    for shown, facts in described.items():
        label = shown.removesuffix(LEAK_MARK)
        if facts["spec"] is None:
            raise InputError(
                f"{label} was given as a Python object, so a baseline cannot name it. "
                "Pass it as a file, or register it as a plugin."
            )
        name, values = parse_spec(facts["spec"])
        if Path(name).is_absolute():
            name = os.path.relpath(name, folder.resolve())
        spec = format_spec(name, values)
        members.append(spec if spec == label else {"name": spec, "label": label})
    return members
