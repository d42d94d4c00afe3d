"""Ranks new candidates with a method fitted on every known link."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.experiment import LEAK_MARK
from mdabench.harness.knowledge import Annotation, Knowledge, Place
from mdabench.harness.loading import DatasetLike, find_source, load_dataset
from mdabench.harness.names import mirna_stem
from mdabench.harness.packing import MethodLike, pack_method
from mdabench.harness.prediction.evidence import Checker, EvidenceLike, read_evidence
from mdabench.harness.prediction.listing import Lister
from mdabench.harness.prediction.lookup import Finder
from mdabench.harness.prediction.ranking import Unknown
from mdabench.harness.prediction.results import Predictions
from mdabench.harness.prediction.scoring import fitted
from mdabench.harness.prediction.support import Support
from mdabench.harness.prediction.writing import check_folder, write_predictions
from mdabench.harness.registry import registry
from mdabench.harness.spec import parse_spec


def predict(
    dataset: DatasetLike = "hmdd-v3.2",
    method: MethodLike = "stack",
    *,
    diseases: str | Iterable[str] = (),
    mirnas: str | Iterable[str] = (),
    top: int = 20,
    evidence: EvidenceLike | Iterable[EvidenceLike] = (),
    terms: Mapping[str, str | Iterable[str]] | None = None,
    descendants: bool = True,
    pubmed: bool = False,
    annotation: str | Annotation = "auto",
    candidates: Literal["all", "annotated"] = "all",
    copies: Literal["together", "apart"] = "together",
    seed: int = 0,
    timeout: float | None = None,
    out: str | Path | None = None,
) -> Predictions:
    """List the `top` unknown partners of each named disease and miRNA, or else of every disease.

    `evidence` names the tables that confirm candidates, and `terms` gives, by disease, words that
    make a disease of those tables count for it. A method that fails raises `pool.JobError`.
    """
    _check(top, seed, timeout, candidates, copies)
    if out is not None:
        check_folder(Path(out))
    packed, source = pack_method(method), find_source(dataset)
    data = load_dataset(source)
    data = data.annotated() if candidates == "annotated" else data
    knowledge = _knowledge(annotation, data)
    places = knowledge.places(data.diseases.names)
    finder = Finder(data, knowledge, places)
    columns = dict.fromkeys(at for one in _each(diseases) for at in finder.diseases(one))
    rows = dict.fromkeys(at for one in _each(mirnas) for at in finder.mirnas(one))
    stated = {
        column: _each(words)
        for name, words in (terms or {}).items()
        for column in finder.diseases(name)
    }
    sources = [read_evidence(one) for one in dict.fromkeys(_each(evidence))]
    if any(stated.values()) and not sources:
        raise InputError("Terms match diseases in the evidence, so give some: --evidence.")
    checker = Checker(data, sources, knowledge, stated, descendants)

    stems = knowledge.stems(data.mirnas.names)
    names = [stems[name] if copies == "together" else name for name in data.mirnas.names]
    pairs = Unknown(data, np.unique(names, return_inverse=True)[1])
    model = fitted(data, packed, seed, timeout)
    lister = Lister(data, model, pairs, checker, Support(data, knowledge), top)
    rankings = [
        lister.ranking("disease", at)
        for at in (columns if columns or rows else range(data.shape[1]))
    ] + [lister.ranking("mirna", at) for at in rows]
    predictions = Predictions(
        dataset=source.label + LEAK_MARK * bool(data.leaks),
        method=packed.label,
        seed=seed,
        labels=data.labels,
        rankings=rankings,
        titles=finder.titles,
        sources=[label for label, _ in sources],
        coverage=checker.coverage,
        part_names=list(model.parts),
        method_notes=model.notes,
        warnings=["The data set is generated: these are no real predictions."] * data.generated,
    )
    if pubmed:
        _count_articles(predictions, places)
    if out is not None:
        write_predictions(predictions, Path(out))
    return predictions


def _check(top: int, seed: int, timeout: float | None, candidates: str, copies: str) -> None:
    for name, value, least in (("top", top, 1), ("seed", seed, 0)):
        if not isinstance(value, int) or value < least:
            raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
    if timeout is not None and not timeout > 0:
        raise InputError(f"timeout must be above 0, not {timeout}.")
    if candidates not in (choices := ("all", "annotated")):
        raise unknown("value of candidates", candidates, choices)
    if copies not in (choices := ("together", "apart")):
        raise unknown("value of copies", copies, choices)


def _each(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _knowledge(annotation: str | Annotation, data: Dataset) -> Knowledge:
    if annotation == "auto":
        human = any(mirna_stem(name).startswith("hsa-") for name in data.mirnas.names)
        annotation = "human" if human and not data.generated else "none"
    if isinstance(annotation, str):
        name, values = parse_spec(annotation)
        plugin = Annotation if name == "none" else registry().load("annotations", name)
        annotation = plugin(**values)
    try:
        return Knowledge(annotation)
    except InputError as error:
        raise InputError(f"{error}\n--annotation none does without it.") from error


def _count_articles(predictions: Predictions, places: Mapping[str, Place]) -> None:
    from rich.console import Console
    from rich.progress import track

    from mdabench.harness.prediction.pubmed import PubMed

    pairs = [one for ranking in predictions.rankings for one in ranking.candidates]
    screen = Console(stderr=True)
    with closing(PubMed()) as service:
        hidden = not screen.is_terminal
        for one in track(pairs, "Asking PubMed", console=screen, transient=True, disable=hidden):
            one.articles = service.count(one.mirna, places[one.disease]["phrase"] or one.disease)
    predictions.counted_articles = True
    if service.failure:
        missing = sum(one.articles is None for one in pairs)
        predictions.failures.append(
            f"PubMed gave no count for {missing:,} of {len(pairs):,} pairs: {service.failure}. "
            "Run the command again to ask for those alone."
        )
