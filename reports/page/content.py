"""Everything the page shows, as JSON. All statistics are made here, none in the browser."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mdabench.harness import Results
from mdabench.harness.board import HEADLINE, Board, Measure
from mdabench.harness.evaluation import DEGREE_BINS
from mdabench.harness.experiment import BASELINE
from mdabench.harness.negatives import NEGATIVE_SETS
from mdabench.harness.statistics import ALPHA, smallest_p
from mdabench.harness.tables import number
from mdabench.reports.palette import looks
from mdabench.reports.ranks import boards_by_protocol, mean_ranks

_TEST_CELLS = (
    *("difference", "ci_low", "ci_high", "folds_won", "folds"),
    *("p_wilcoxon_holm", "p_corrected_t_holm", "p_wilcoxon", "p_corrected_t", "significant"),
)


def content(results: Results) -> dict[str, Any]:
    """Users' labels are values, never keys, which JavaScript could take for its own."""
    record, styles = results.record, looks(results)
    ranked_by = results.boards[0].ranked_by
    return {
        "baseline": BASELINE,
        "alpha": ALPHA,
        "rankedBy": _key(ranked_by),
        "headline": [_key(measure) for measure in HEADLINE],
        "negativeSets": NEGATIVE_SETS,
        "degreeBins": DEGREE_BINS,
        "testCells": _TEST_CELLS,
        "boards": [_board(board) for board in results.boards],
        "ranks": [
            {"protocol": protocol, "measure": _key(measure), **ranks._asdict()}
            for protocol, boards in boards_by_protocol(results).items()
            for measure in boards[0].tested
            if (ranks := mean_ranks(boards, measure))
        ],
        "methods": [
            {**method, "label": label, **styles[label]._asdict()}
            for label, method in record["methods"].items()
        ],
        "runs": [
            {key: run.get(key) for key in ("name", "created", "versions", "platform", "settings")}
            for run in record.get("runs", [record])
        ],
    }


def _board(board: Board) -> dict[str, Any]:
    methods, outcomes = board.ranking, board.facts["methods"]
    pairs = len(methods) * (len(methods) - 1) // 2
    return {
        "dataset": board.data_title,
        "protocol": board.protocol,
        "protocolSummary": board.facts["protocol_summary"],
        "foldsFingerprint": board.facts["folds_fingerprint"],
        "independent": board.facts["independent_folds"],
        "data": board.data,
        "warnings": board.warnings,
        "notes": board.notes,
        "failures": list(board.failures.items()),
        "pairFloor": smallest_p(board.facts["folds"], pairs),
        "methods": methods,
        "runs": [outcomes[method].get("run", 0) for method in methods],
        "trials": [board.trials(method) for method in methods],
        "seconds": [board.seconds(method) for method in methods],
        "preparation": [outcomes[method]["preparation_seconds"] for method in methods],
        "byDegree": [_plain(_fold_mean(board.details(one)["degree_auc"]), 4) for one in methods],
        "negatives": {
            name: {
                "design": board.design_on(name),
                "prevalence": _plain(board.prevalence(name), 6),
                "curves": [_plain(_fold_mean(board.curves(one, name)), 4) for one in methods],
            }
            for name in NEGATIVE_SETS
        },
        "measures": {
            _key(measure): _measure(board, measure)
            for measure in dict.fromkeys([*board.tested, *board.recorded])
        },
    }


def _measure(board: Board, measure: Measure) -> dict[str, Any]:
    methods = board.ranking
    means = [board.mean(method, measure) for method in methods]
    shown: dict[str, Any] = {
        "title": measure.title,
        "order": [methods.index(method) for method in board.ranking_on(measure)],
        "means": _plain(means, 9),
        # Formatted here, since JavaScript rounds a tie otherwise than the other reports do.
        "text": [number(mean) for mean in means],
        "sd": [number(board.sd(method, measure)) for method in methods],
        "folds": _plain([board.values(method, measure).ravel() for method in methods], 4),
    }
    if measure in board.tested:
        pairs = [
            board.tests["all-pairs", measure, method, other]
            for place, method in enumerate(methods)
            for other in methods[place + 1 :]
        ]
        shown |= {
            "answer": board.findings(measure),
            "verdicts": [board.verdict(method, measure) for method in methods],
            "againstBaseline": _tests([board.against_degree(one, measure) for one in methods]),
            "pairs": _tests(pairs),
        }
    return shown


def _tests(tests: list[Any]) -> Any:
    rows = [[test[cell] if test else np.nan for cell in _TEST_CELLS] for test in tests]
    return _plain(rows, 7)


def _key(measure: Measure) -> str:
    return "/".join(measure)


def _fold_mean(values: np.ndarray) -> np.ndarray:
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(counts, counts, np.nan))


def _plain(values: ArrayLike, digits: int) -> Any:
    """Rounded lists, with None for NaN, which JSON lacks."""
    rounded = np.asarray(values, dtype=float).round(digits)
    cells = np.array(rounded, dtype=object)
    cells[np.isnan(rounded)] = None
    return cells.tolist()
