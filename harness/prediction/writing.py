"""Writes predictions as two CSV files and one self-contained page."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from mdabench.harness.arrays import file_digest
from mdabench.harness.errors import InputError
from mdabench.harness.output import check_destination, keep_edited, staging
from mdabench.harness.prediction.results import Candidate, Predictions, Ranking
from mdabench.harness.prediction.support import Neighbour

PAGE, TABLE, SUMMARY = FILES = ("predictions.html", "predictions.csv", "predictions-summary.csv")
_MARK = b'<meta name="generator" content="mdabench predict">'
_CHECKSUMS = re.compile(rb'<meta name="checksums" content="(\w+) (\w+)">')


def check_folder(out: Path) -> dict[str, str]:
    """Refuse files that are not earlier predictions; return the checksums their page records."""
    check_destination(out, ())
    taken = [name for name in FILES if (out / name).exists()]
    page = (out / PAGE).read_bytes() if (out / PAGE).is_file() else b""
    if taken and _MARK not in page:
        raise InputError(
            f"{out} holds {', '.join(taken)}, which predict did not write. "
            "Choose another --out folder."
        )
    recorded = _CHECKSUMS.search(page)
    return {TABLE: recorded[1].decode(), SUMMARY: recorded[2].decode()} if recorded else {}


def write_predictions(predictions: Predictions, out: Path) -> None:
    from mdabench.harness.spreadsheet import write_csv  # pandas is slow to import.

    earlier = check_folder(out)
    with staging(out) as staged:
        write_csv(predictions.table, staged / TABLE)
        write_csv(predictions.summary, staged / SUMMARY)
        checksums = " ".join(str(file_digest(staged / name)) for name in (TABLE, SUMMARY))
        (staged / PAGE).write_text(_page(predictions, checksums), encoding="utf-8")
        keep_edited(out, earlier)
        for name in FILES:
            (staged / name).replace(out / name)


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
