"""Writes predictions as two CSV files and one self-contained page."""

import json
import re
import tempfile
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from mdabench.harness.arrays import file_digest
from mdabench.harness.errors import InputError
from mdabench.harness.output import check_destination, keep_edited
from mdabench.harness.prediction.results import Candidate, Predictions, Ranking
from mdabench.harness.prediction.support import Neighbour

PAGE, TABLE, SUMMARY = FILES = ("predictions.html", "predictions.csv", "predictions-summary.csv")
_MARK = b'<meta name="generator" content="mdabench predict">'
_CHECKSUMS = re.compile(rb'<meta name="checksums" content="(\w+) (\w+)">')


def check_folder(out: Path) -> None:
    """Earlier predictions, known by their page, may be replaced; no other file is."""
    check_destination(out, ())
    taken = [name for name in FILES if (out / name).exists()]
    if taken and not ((out / PAGE).is_file() and _MARK in (out / PAGE).read_bytes()):
        raise InputError(
            f"{out} holds {', '.join(taken)}, which predict did not write. "
            "Choose another --out folder."
        )


def write_predictions(predictions: Predictions, out: Path) -> None:
    from mdabench.harness.spreadsheet import write_csv  # pandas is slow to import.

    check_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as scratch:
        write_csv(predictions.table, Path(scratch, TABLE))
        write_csv(predictions.summary, Path(scratch, SUMMARY))
        checksums = " ".join(str(file_digest(Path(scratch, name))) for name in (TABLE, SUMMARY))
        Path(scratch, PAGE).write_text(_page(predictions, checksums), encoding="utf-8")
        if (out / PAGE).exists() and (earlier := _CHECKSUMS.search((out / PAGE).read_bytes())):
            keep_edited(out, {TABLE: earlier[1].decode(), SUMMARY: earlier[2].decode()})
        for name in FILES:
            Path(scratch, name).replace(out / name)


def _page(predictions: Predictions, checksums: str) -> str:
    several = len(predictions.rankings) > 1
    content = {
        "context": f"{predictions.method}, fitted on every link of {predictions.dataset} "
        f"with seed {predictions.seed}",
        "labels": predictions.labels,
        "titles": predictions.titles,
        "hasEvidence": bool(predictions.sources),
        "hasArticles": predictions.counted_articles,
        "overall": predictions.verdict(predictions.rankings) if several else "",
        "alerts": predictions.failures + predictions.warnings,
        "coverage": predictions.coverage,
        "partNames": predictions.part_names,
        "notes": note_texts(predictions),
        "lists": [_list(predictions, ranking) for ranking in predictions.rankings],
    }
    data = json.dumps(content, separators=(",", ":"), allow_nan=False)
    script = _asset("page.js")
    return Template(_asset("page.html")).substitute(
        checksums=checksums,
        style=_asset("page.css"),
        data=data.replace("<", "\\u003c"),  # No name can then close the element.
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def note_texts(predictions: Predictions) -> list[tuple[str, str]]:
    return [
        (name, note if isinstance(note, str) else f"{note:.3g}")
        for name, note in predictions.method_notes.items()
    ]


def _list(predictions: Predictions, ranking: Ranking) -> dict[str, Any]:
    return {
        "subject": ranking.subject,
        "side": ranking.side,
        "known": ranking.known_links,
        "tally": ranking.confirmed if ranking.checked or ranking.confirmable else None,
        "verdict": predictions.verdict([ranking]),
        "remarks": predictions.remarks(ranking),
        "rows": list(map(_row, ranking.candidates)),
    }


def _row(one: Candidate) -> list[Any]:
    """In the order of FIELDS in page.js: names for each of 100,000 rows would double the page."""

    def short(neighbours: list[Neighbour]) -> list[tuple[str, float, str]]:
        return [(name, round(similarity, 2), kind) for name, similarity, kind in neighbours]

    return [
        *(one.mirna, one.disease, f"{one.score:.4g}", one.status, one.reports, one.articles),
        *(short(one.similar_mirnas), short(one.similar_diseases), one.genes),
        [(float(f"{value:.3g}"), round(percentile)) for value, percentile in one.parts],
    ]


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
