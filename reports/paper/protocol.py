"""The paragraph that states how a run's figures were made."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mdabench.harness import Results
from mdabench.harness.board import Board
from mdabench.harness.experiment import BASELINE
from mdabench.reports.paper.bibliography import CORRECTED_T, Bibliography

_CANDIDATES = {
    "annotated": "entities without any link were left out",
    "all": "entities without any link were kept",
}
_COPIES = {
    "together": "copies of one {} were held out together",
    "apart": "copies of one {} could fall in different folds",
}
_NEGATIVES = (
    "Each fit was scored against three sets of negatives from its test region: all unknown pairs; "
    "a balanced set, of as many unknown pairs as test links, drawn uniformly; and a degree-matched "
    "set, made by rewiring the test links so that each entity occurs equally often in both "
    "classes, without the links that could not be rewired. AUC is the area under the ROC curve "
    "and AUPR the average precision."
)


class Phrase(NamedTuple):
    text: str
    citation: str | None = None
    """The key of the reference that follows the text."""


def paragraph(results: Results, bibliography: Bibliography) -> list[Phrase]:
    record = results.record
    versions = dict.fromkeys(run["versions"]["mdabench"] for run in record.get("runs", [record]))
    return [
        Phrase(f"Methods were compared with mdabench {_listed(list(versions))}. "),
        *_data(results, bibliography),
        *_methods(results, bibliography),
        Phrase(
            f"{_NEGATIVES} Methods were ranked by the mean over folds of "
            f"{results.boards[0].ranked_by._replace(negatives='all').title} on "
            f"{results.boards[0].ranked_by.negatives} negatives. "
        ),
        *_tests(results.boards, bibliography),
    ]


def _data(results: Results, bibliography: Bibliography) -> Iterator[Phrase]:
    for label, data in results.record["datasets"].items():
        boards = [board for board in results.boards if board.dataset == label]
        rows, columns = data["labels"]
        yield Phrase(f"The data set {boards[0].data_title}", bibliography.cite("datasets", data))
        yield Phrase(
            f" had {data['associations']:,} links between {data['mirnas']:,} {rows}s and "
            f"{data['diseases']:,} {columns}s; {_CANDIDATES[boards[0].settings['candidates']]}. "
        )
        yield from (
            Phrase(f"It LEAKS, so its figures are inflated: {one}. ") for one in data["leaks"]
        )
        designs: dict[str, list[str]] = {}
        for board in boards:
            designs.setdefault(_design(board), []).append(board.protocol)
        splits = [f"{_listed(protocols)} ({design})" for design, protocols in designs.items()]
        yield Phrase(f"It was split {', and '.join(splits)}. ")
    for protocol, summary in {
        b.protocol: b.facts["protocol_summary"] for b in results.boards
    }.items():
        described = re.sub(r"^(Hold|Train)s ", lambda verb: verb[0].lower(), summary)
        if described != summary:
            yield Phrase(f"The {protocol} protocol {described} ")
        elif summary:
            yield Phrase(f"The {protocol} protocol: {summary} ")


def _design(board: Board) -> str:
    repeats, settings = board.facts["repeats"], board.settings
    copies = _COPIES[settings["copies"]].format(board.data["labels"][0])
    drawn = f", drawn {repeats} times" * (repeats > 1)
    return f"k = {board.facts['folds']} folds{drawn}, seed {settings['seed']}; {copies}"


def _methods(results: Results, bibliography: Bibliography) -> Iterator[Phrase]:
    yield Phrase(
        f"The baseline, {BASELINE}, scores a pair by its two entities' training links alone"
    )
    rivals = {label: one for label, one in results.record["methods"].items() if label != BASELINE}
    cited: set[str | None] = set()
    for place, (label, method) in enumerate(rivals.items()):
        key = bibliography.cite("methods", method)
        joint = (
            "; it was compared with " if not place else ", " if place < len(rivals) - 1 else " and "
        )
        yield Phrase(joint + label, None if key in cited else key)
        cited.add(key)
    yield Phrase(". All methods had identical folds")
    if not any(board.data["leaks"] for board in results.boards):
        yield Phrase(
            ", and the similarities that mdabench derives from links were rebuilt from each "
            "fold's training links"
        )
    yield Phrase(". ")
    budgets: dict[int, dict[str, None]] = {}
    for board in results.boards:
        for method in filter(board.trials, board.ranking):
            budgets.setdefault(board.trials(method), {})[method] = None
    for trials, methods in budgets.items():
        yield Phrase(
            f"The parameters of {_listed(list(methods))} were chosen in each fold, from its "
            f"training links alone, in {trials} trials. "
        )
    yield Phrase(f"No {'other ' * bool(budgets)}method was tuned by mdabench. ")
    for method, titles in _failures(results.boards).items():
        where = "" if len(titles) == len(results.boards) else f" on {'; '.join(titles)}"
        yield Phrase(f"The method {method} failed{where}, and is not ranked. ")


def _failures(boards: list[Board]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for board in boards:
        for method in board.failures:
            found.setdefault(method, []).append(board.title)
    return found


def _tests(boards: list[Board], bibliography: Bibliography) -> Iterator[Phrase]:
    if any(board.facts["independent_folds"] for board in boards):
        yield Phrase(
            "Differences were tested over folds with the two-sided Wilcoxon signed-rank test and "
            "the corrected resampled t-test",
            bibliography.cite_key(CORRECTED_T),
        )
        reference = boards[0].results.record["settings"]["reference"] or "the leader"
        yield Phrase(
            f". For each measure, p-values were adjusted by Holm's method within two families, "
            f"every method against {BASELINE} and {reference} against the rest, and a difference "
            "was called significant only if both adjusted p-values were below 0.05. "
        )
        if any(board.facts["repeats"] > 1 for board in boards):
            yield Phrase("Each repeat was tested alone, and the median p-value taken. ")
    overlapping = [board.protocol for board in boards if not board.facts["independent_folds"]]
    if overlapping:
        names = _listed(list(dict.fromkeys(overlapping)))
        yield Phrase(f"The folds of {names} overlap, so no test was made over them. ")


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
