"""The standings on one data set under one protocol, ready for any report to lay out."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from mdabench.harness.arrays import Floats
from mdabench.harness.comparisons import COMPARISON_COLUMNS, Test, compare_family, compare_methods
from mdabench.harness.experiment import BASELINE
from mdabench.harness.negatives import NEGATIVE_SETS
from mdabench.harness.statistics import ALPHA, smallest_p

if TYPE_CHECKING:
    from mdabench.harness.results import Results


class Measure(NamedTuple):
    negatives: str
    metric: str

    @property
    def title(self) -> str:
        if self.metric == "disease_auc":
            return "per-disease AUC"
        name = self.metric.replace("_", " ")
        for initials in ("auc", "aupr", "mcc", "f1"):
            name = name.replace(initials, initials.upper())
        return name if self.negatives == "all" else f"{self.negatives} {name}"


HEADLINE = (
    Measure("all", "aupr"),
    Measure("all", "auc"),
    Measure("all", "disease_auc"),
    Measure("degree-matched", "auc"),
)
TESTED = (
    *HEADLINE,
    Measure("balanced", "auc"),
    Measure("balanced", "aupr"),
    Measure("degree-matched", "aupr"),
)
_LONGEST_LIST = 6


class Board:
    def __init__(self, results: "Results", facts: dict[str, Any], metrics: pd.DataFrame) -> None:
        self.results, self.facts, self.metrics = results, facts, metrics
        self.dataset: str = facts["dataset"]
        self.protocol: str = facts["protocol"]
        self.data: dict[str, Any] = results.record["datasets"][self.dataset]
        settings = results.record["settings"]
        self.ranked_by = Measure(settings["negatives"], settings["rank_by"])
        self.measures = list(dict.fromkeys([self.ranked_by, *HEADLINE]))
        self.tested = list(dict.fromkeys([self.ranked_by, *TESTED]))
        self.areas = [Measure(self.ranked_by.negatives, metric) for metric in ("auc", "aupr")]
        self.failures: dict[str, str] = {
            method: f"{outcome['failure']} (in {outcome['failed_fits']} of {self.fits} fits)"
            for method, outcome in facts["methods"].items()
            if "failure" in outcome
        }

    @property
    def fits(self) -> int:
        return int(self.facts["repeats"] * self.facts["folds"])

    @property
    def data_title(self) -> str:
        """Says if the data are generated; a leaking data set's own label says that it leaks."""
        return f"{self.dataset}{' (generated data)' * bool(self.data['generated'])}"

    @property
    def title(self) -> str:
        return f"{self.data_title}, {self.protocol}"

    @cached_property
    def _summaries(self) -> dict[Any, tuple[Floats, float, float]]:
        """Values, mean and SD by method, negatives and metric, all computed at once."""
        groups: dict[Any, Any] = self.metrics.groupby(["method", "negatives", "metric"]).indices
        owners = np.empty(len(self.metrics), dtype=int)
        for index, rows in enumerate(groups.values()):
            owners[rows] = index
        grids = np.full((len(groups), self.facts["repeats"], self.facts["folds"]), np.nan)
        places = (self.metrics["repeat"].to_numpy(int), self.metrics["fold"].to_numpy(int))
        grids[owners, *places] = self.metrics["value"].to_numpy(float)
        flat = pd.DataFrame(grids.reshape(len(groups), self.fits))
        summaries = zip(grids, flat.mean(axis=1).tolist(), flat.std(axis=1).tolist(), strict=True)
        return dict(zip(groups, summaries, strict=True))

    def _summary(self, method: str, measure: Measure) -> tuple[Floats, float, float]:
        if found := self._summaries.get((method, *measure)):
            return found
        return np.full((self.facts["repeats"], self.facts["folds"]), np.nan), np.nan, np.nan

    @cached_property
    def recorded(self) -> list[Measure]:
        """Every measure that some fold defines, in the order of metrics.csv."""
        pairs = self.metrics[["negatives", "metric"]].drop_duplicates()
        return [Measure(*pair) for pair in pairs.itertuples(index=False)]

    def values(self, method: str, measure: Measure) -> Floats:
        """Shape (repeats, folds), with NaN where the fold leaves the measure undefined."""
        return self._summary(method, measure)[0]

    def mean(self, method: str, measure: Measure) -> float:
        return self._summary(method, measure)[1]

    def sd(self, method: str, measure: Measure) -> float:
        return self._summary(method, measure)[2]

    def seconds(self, method: str) -> float:
        """The median CPU time of a fit, which other work on the machine hardly changes."""
        return float(np.median(self.facts["methods"][method]["cpu_seconds"]))

    def source(self, method: str) -> dict[str, Any]:
        """When, where and with which settings a method ran: merged runs keep one each."""
        record, outcome = self.results.record, self.facts["methods"][method]
        return dict(record["runs"][outcome["run"]] if "run" in outcome else record)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the run that drew these folds."""
        return dict(self.source(next(iter(self.facts["methods"])))["settings"])

    def trials(self, method: str) -> int:
        """Of tuning, in each fold."""
        tuned = self.facts["methods"][method].get("tuned")
        return int(self.source(method)["settings"]["tune"]) if tuned else 0

    def details(self, method: str) -> dict[str, Floats]:
        return self.results.details[self.dataset, self.protocol, method]

    def curves(self, method: str, negatives: str) -> Floats:
        """Shape (fits, ROC or PR, CURVE_GRID), without the fits that leave them undefined."""
        curves = self.details(method)["curves"][:, NEGATIVE_SETS.index(negatives)].astype(float)
        defined: Floats = curves[~np.isnan(curves[:, 0, 0])]
        return defined

    @cached_property
    def ranking(self) -> list[str]:
        """The methods that finished, best first."""
        return self.ranking_on(self.ranked_by)

    def ranking_on(self, measure: Measure) -> list[str]:
        finished = sorted(self.facts["methods"].keys() - self.failures.keys())
        means = np.array([self.mean(method, measure) for method in finished])
        return [finished[place] for place in np.argsort(-means, kind="stable")]

    @property
    def reference(self) -> str | None:
        return self._reference_among(self.ranking)

    def _reference_among(self, ranking: list[str]) -> str | None:
        chosen: str | None = self.results.record["settings"]["reference"]
        return chosen if chosen in ranking else next(iter(ranking), None)

    @cached_property
    def tests(self) -> dict[tuple[str, Measure, str, str], Test]:
        """The rows of `comparisons`, by family, measure, method and the method it is against."""
        return compare_methods(self, self.tested)

    def family(self, measure: Measure, anchor: str, methods: Iterable[str]) -> dict[str, Test]:
        """Each of these methods against one, adjusted as one family."""
        pairs = [(method, anchor) for method in methods if method != anchor]
        return {test["method"]: test for test in compare_family(self, measure, "reference", pairs)}

    @property
    def comparisons(self) -> pd.DataFrame:
        return pd.DataFrame(self.tests.values(), columns=COMPARISON_COLUMNS)

    def against_degree(self, method: str, measure: Measure | None = None) -> Test | None:
        return self.tests.get(("degree", measure or self.ranked_by, method, BASELINE))

    def verdict(self, method: str, measure: Measure | None = None) -> str:
        """`better` and `worse` than `degree` are significant; `higher` and `lower` are not."""
        test = self.against_degree(method, measure)
        if test is None:
            return "baseline" if method == BASELINE else "untested"
        if not abs(test["difference"]) > 0:
            return "equal" if test["difference"] == 0 else "untested"
        words = ("better", "worse") if test["significant"] else ("higher", "lower")
        return words[int(test["difference"] < 0)]

    def prevalence(self, negatives: str) -> float:
        """The share of positives, which is the AUPR of chance."""
        counts = [fold[negatives] for fold in self.facts["counts"]]
        shares = [
            one["positives"] / (one["positives"] + one["negatives"])
            for one in counts
            if one["positives"]
        ]
        return float(np.mean(shares)) if shares else np.nan

    @property
    def answer(self) -> str:
        """Who leads, and who beats `degree`."""
        return " ".join(self.findings(self.ranked_by))

    def findings(self, measure: Measure) -> list[str]:
        """The sentences of the answer, had this one of the tested measures ranked the board."""
        ranking = self.ranking_on(measure)
        reference = self._reference_among(ranking)
        if reference is None:
            return ["No method finished."]
        if np.isnan(self.mean(ranking[0], measure)):
            return [f"These folds leave {measure.title} undefined, so no method leads."]
        lead = f"{ranking[0]} leads on {measure.title}"
        if not self.facts["independent_folds"] or len(ranking) == 1:
            return [f"{lead}."]
        tests = self.family(measure, reference, ranking)
        rivals = [method for method, test in tests.items() if not test["significant"]]
        if reference != ranking[0]:
            found = [
                f"{lead}.",
                f"Not significantly different from {reference}: {_listed(rivals)}.",
            ]
        elif len(rivals) == len(tests) > _LONGEST_LIST:
            found = [f"{lead}, but not significantly ahead of any other method."]
        elif rivals:
            found = [f"{lead}, but not significantly ahead of {_listed(rivals)}."]
        else:
            found = [f"{lead}, significantly ahead of every other method."]
        if BASELINE in ranking:
            better = [method for method in ranking if self.verdict(method, measure) == "better"]
            found.append(f"Significantly better than {BASELINE}: {_listed(better)}.")
        return found

    @property
    def design(self) -> str:
        """The data and folds in a line."""
        return self.design_on(self.ranked_by.negatives)

    def design_on(self, negatives: str) -> str:
        rows, columns = self.data["labels"]
        repeats = f" x {self.facts['repeats']} repeats" * (self.facts["repeats"] > 1)
        return (
            f"{self.data['mirnas']:,} {rows}s x {self.data['diseases']:,} {columns}s, "
            f"{self.data['associations']:,} links; {self.facts['folds']} folds{repeats}; "
            f"prevalence {self.prevalence(negatives):.4f} with {negatives} negatives."
        )

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the table."""
        found = [f"LEAKING: {leak}. These figures are inflated." for leak in self.data["leaks"]]
        floor = smallest_p(self.facts["folds"], len(self.ranking) - 1)
        if not self.facts["independent_folds"]:
            found.append(
                "These folds overlap, so no test over folds is made and nothing is called "
                "significant. comparisons.csv has the Wilcoxon test paired by disease."
            )
        elif floor >= ALPHA:
            found.append(
                f"With {self.facts['folds']} folds and {len(self.ranking)} methods the adjusted "
                f"Wilcoxon p cannot go below {floor:.3g}, so nothing can be significant. "
                "Use more folds."
            )
        rivals = [method for method in self.ranking if method != BASELINE]
        budgets = {self.source(method)["settings"]["tune"] for method in rivals}
        if len(budgets) > 1 and any(map(self.trials, rivals)):
            found.append(
                "Runs with different tuning budgets share this table, which favours the methods "
                "with more trials. Their labels give the number."
            )
        return found

    @property
    def notes(self) -> list[str]:
        """Links left out of the degree-matched set, what a merge did, and what methods said."""
        matched = [fold["degree-matched"] for fold in self.facts["counts"]]
        found = list(self.facts.get("merge_notes", []))
        if left_out := sum(fold["left_out"] for fold in matched):
            share = left_out / (left_out + sum(fold["positives"] for fold in matched))
            found.append(
                f"Degree-matched metrics leave out {share:.1%} of test links (not rewirable)."
            )
        for method in self.ranking:
            if notes := self.facts["methods"][method]["notes"]:
                said = [
                    f"{name} {column.mean():.3g}"
                    if pd.api.types.is_numeric_dtype(column)
                    else f"{name}: {', '.join(map(str, column.dropna().unique()))}"
                    for name, column in pd.DataFrame(notes).items()
                ]
                found.append(f"{method}: {'; '.join(said)}.")
        return found


def _listed(methods: list[str]) -> str:
    if len(methods) > _LONGEST_LIST:
        named = methods[: _LONGEST_LIST - 1]
        return f"{', '.join(named)} and {len(methods) - len(named)} others"
    return ", ".join(methods) or "none"
