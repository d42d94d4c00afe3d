"""The standings on one data set under one protocol, ready for any report to lay out."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from mdabench.harness.arrays import Floats
from mdabench.harness.comparisons import COMPARISON_COLUMNS, compare_methods
from mdabench.harness.experiment import BASELINE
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


class Board:
    def __init__(self, results: "Results", facts: dict[str, Any], metrics: pd.DataFrame) -> None:
        self.results, self.facts, self.metrics = results, facts, metrics
        self.dataset: str = facts["dataset"]
        self.protocol: str = facts["protocol"]
        self.data: dict[str, Any] = results.record["datasets"][self.dataset]
        settings = results.record["settings"]
        self.ranked_by = Measure(settings["negatives"], settings["rank_by"])
        self.measures = list(dict.fromkeys([self.ranked_by, *HEADLINE]))
        self.failures: dict[str, str] = {
            method: f"{outcome['failure']} (in {outcome['failed_fits']} of {self.fits} fits)"
            for method, outcome in facts["methods"].items()
            if "failure" in outcome
        }

    @property
    def fits(self) -> int:
        return int(self.facts["repeats"] * self.facts["folds"])

    @property
    def title(self) -> str:
        return f"{self.dataset}{' (generated data)' * self.data['generated']}, {self.protocol}"

    @cached_property
    def _values(self) -> dict[Any, Floats]:
        places = (self.metrics["repeat"].to_numpy(int), self.metrics["fold"].to_numpy(int))
        values = self.metrics["value"].to_numpy(float)
        grids = {}
        for key, rows in self.metrics.groupby(["method", "negatives", "metric"]).indices.items():
            grids[key] = np.full((self.facts["repeats"], self.facts["folds"]), np.nan)
            grids[key][places[0][rows], places[1][rows]] = values[rows]
        return grids

    def values(self, method: str, measure: Measure) -> Floats:
        """Shape (repeats, folds), with NaN where the fold leaves the measure undefined."""
        missing = np.full((self.facts["repeats"], self.facts["folds"]), np.nan)
        return self._values.get((method, *measure), missing)

    def mean(self, method: str, measure: Measure) -> float:
        values = self.values(method, measure)
        return np.nan if np.isnan(values).all() else float(np.nanmean(values))

    def sd(self, method: str, measure: Measure) -> float:
        values = self.values(method, measure)
        return float(np.nanstd(values, ddof=1)) if np.isfinite(values).sum() > 1 else np.nan

    def seconds(self, method: str) -> float:
        """The median time of a fit."""
        return float(np.median(self.facts["methods"][method]["seconds"]))

    def details(self, method: str) -> dict[str, Floats]:
        return self.results.details[self.dataset, self.protocol, method]

    @cached_property
    def ranking(self) -> list[str]:
        """The methods that finished, best first."""
        finished = sorted(self.facts["methods"].keys() - self.failures.keys())
        return sorted(
            finished, key=lambda one: -np.nan_to_num(self.mean(one, self.ranked_by), nan=-2)
        )

    @property
    def reference(self) -> str | None:
        chosen: str | None = self.results.record["settings"]["reference"]
        return chosen if chosen in self.ranking else next(iter(self.ranking), None)

    @cached_property
    def tests(self) -> dict[tuple[str, Measure, str, str], dict[str, Any]]:
        """The rows of `comparisons`, by family, measure, method and the method it is against."""
        return compare_methods(self, list(dict.fromkeys([self.ranked_by, *TESTED])))

    @property
    def comparisons(self) -> pd.DataFrame:
        return pd.DataFrame(self.tests.values(), columns=COMPARISON_COLUMNS)

    def against_degree(self, method: str, measure: Measure | None = None) -> dict[str, Any] | None:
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
        if not self.ranking:
            return "No method finished."
        text = f"{self.ranking[0]} leads on {self.ranked_by.title}"
        rivals = [
            test["method"]
            for (family, measure, *_), test in self.tests.items()
            if family == "reference" and measure == self.ranked_by and not test["significant"]
        ]
        if not self.facts["independent_folds"] or len(self.ranking) == 1:
            return f"{text}."
        if self.reference != self.ranking[0]:
            text += f". Not significantly different from {self.reference}: "
            text += ", ".join(rivals) or "none"
        elif rivals:
            text += f", but not significantly ahead of {', '.join(rivals)}"
        else:
            text += ", significantly ahead of every other method"
        better = [method for method in self.ranking if self.verdict(method) == "better"]
        return f"{text}. Significantly better than {BASELINE}: {', '.join(better) or 'none'}."

    @property
    def design(self) -> str:
        """The data and folds in a line."""
        rows, columns = self.data["labels"]
        repeats = f" x {self.facts['repeats']} repeats" * (self.facts["repeats"] > 1)
        negatives = self.ranked_by.negatives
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
        return found

    @property
    def notes(self) -> list[str]:
        """Links left out of the degree-matched set, and what methods said of their fits."""
        matched = [fold["degree-matched"] for fold in self.facts["counts"]]
        found = []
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
