"""A paper's case studies: its top candidates checked against evidence, beside the yardsticks."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mdabench.harness.pool import JobError
from mdabench.harness.prediction import predict
from mdabench.harness.prediction.ranking import Tally
from mdabench.harness.prediction.results import Predictions, total
from mdabench.harness.reproduction.sections import Section

_KEY = (
    "Degree and chance are the numbers expected from lists of the same length ranked by known "
    "links, or drawn at random. Copies apart lists each name of the data set; together lists a "
    "miRNA's copies and arms once, and only if none has a link to the disease."
)


def case_study(part: dict[str, Any], timeout: float | None = None) -> Section:
    """`study` holds arguments of `predict`, and `published` the paper's count for each row."""
    settings = part["study"] | {"timeout": timeout}
    published, note = settings.pop("published"), settings.pop("note")
    try:
        runs = {
            "apart": predict(**settings, copies="apart"),
            "together": predict(**settings, copies="together"),
        }
    except JobError as failure:
        failed = f"FAILED {settings['method']}: {failure.args[0]}"
        return Section(part["title"], pd.DataFrame(), failures=[failed])
    by_disease = "diseases" in settings
    heading, rows_of = ("disease", _each_disease) if by_disease else ("count", _all_diseases)
    rows = [
        {
            heading: count,
            "copies": copies,
            "published": f"{published[count]:,}"
            if copies == "apart" and count in published
            else "",
            **cells,
        }
        for copies, predictions in runs.items()
        for count, cells in rows_of(predictions)
    ]
    notes = [_KEY, note, *runs["apart"].coverage]
    if by_disease:
        notes += _lists(runs["apart"])
    return Section(part["title"], pd.DataFrame(rows).fillna(""), notes)


def _cells(tally: Tally) -> dict[str, str]:
    method, degree, chance = tally
    return {"ours": f"{method:,}", "degree": f"{degree:,.1f}", "chance": f"{chance:,.1f}"}


def _each_disease(predictions: Predictions) -> Iterator[tuple[str, dict[str, str]]]:
    for one in predictions.rankings:
        cells = {**_cells(one.confirmed), "confirmable": f"{one.confirmable:,}"}
        yield one.subject, cells if one.checked else {"ours": "unchecked"}


def _all_diseases(predictions: Predictions) -> Iterator[tuple[str, dict[str, str]]]:
    rankings = predictions.rankings
    confirmed = [one for ranking in rankings for one in ranking.candidates if one.reports]
    yield "confirmed links", _cells(total(one.confirmed for one in rankings))
    yield "between unlinked entities", _cells(total(one.confirmed_unlinked for one in rankings))
    yield "their diseases", {"ours": f"{len({one.disease for one in confirmed}):,}"}
    yield "their miRNAs", {"ours": f"{len({one.mirna for one in confirmed}):,}"}
    yield "checked candidates", {"ours": f"{sum(one.checked for one in rankings):,}"}


def _lists(predictions: Predictions) -> Iterator[str]:
    for ranking in predictions.rankings:
        names = ", ".join(one.mirna + "+" * bool(one.reports) for one in ranking.candidates)
        yield f"{ranking.subject}, copies apart, best first (+ is confirmed): {names}."
