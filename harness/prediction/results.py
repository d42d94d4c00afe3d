"""What `predict` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from mdabench.harness.prediction.evidence import Report
from mdabench.harness.prediction.ranking import Tally
from mdabench.harness.prediction.support import Neighbour

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Candidate:
    mirna: str
    disease: str
    score: float
    status: Literal["confirmed", "unconfirmed", "unchecked"]
    """Unchecked means that no source has the disease at all."""
    reports: list[Report]
    unlinked: bool
    """True if neither end has a known link."""
    similar_mirnas: list[Neighbour]
    similar_diseases: list[Neighbour]
    genes: list[str]
    parts: list[tuple[float, float]]
    """Each side score, with the percentage of the list's unknown pairs below it."""
    articles: int | None = None


@dataclass
class Ranking:
    """The best new partners of one disease, or of one miRNA."""

    subject: str
    side: Literal["disease", "mirna"]
    known_links: int
    candidates: list[Candidate]
    confirmed: Tally
    confirmed_unlinked: Tally
    """The same, counting only pairs of which neither end has a known link."""
    confirmable: int
    """The confirmed pairs among all that could have been listed."""
    matched: list[Report]
    """For a disease, the sources' diseases that stand for it."""
    tied: int
    """How many candidates share their score with one that was left off the list."""

    @property
    def checked(self) -> int:
        return sum(one.status != "unchecked" for one in self.candidates)


@dataclass
class Predictions:
    dataset: str
    method: str
    seed: int
    labels: tuple[str, str]
    rankings: list[Ranking]
    titles: dict[str, str]
    """What to call the diseases that are named by an identifier."""
    sources: list[str]
    coverage: list[str]
    part_names: list[str]
    method_notes: dict[str, float | str]
    """What the method noted during its fit, such as RLNSF-MDA's source weights."""
    warnings: list[str] = field(default_factory=list)
    counted_articles: bool = False
    failures: list[str] = field(default_factory=list)

    def titled(self, disease: str) -> str:
        return f"{self.titles[disease]} ({disease})" if disease in self.titles else disease

    def verdict(self, rankings: list[Ranking]) -> str:
        """The confirmed count of some lists, never without its yardsticks."""
        listed = sum(len(one.candidates) for one in rankings)
        checked = sum(one.checked for one in rankings)
        confirmed = total(one.confirmed for one in rankings)
        if not self.sources or not listed:
            return ""
        if not checked and not confirmed.chance:
            return f"Unchecked: the evidence has no matching {self.labels[1]}."
        unchecked = f" ({listed - checked:,} unchecked)" * (checked < listed)
        return (
            f"{confirmed.method:,} of {listed:,} confirmed{unchecked}; "
            f"degree confirms {confirmed.degree:,.1f} and chance {confirmed.chance:,.1f}."
        )

    def remarks(self, ranking: Ranking) -> list[str]:
        remarks = []
        if not ranking.candidates:
            remarks.append("Every pair is already known.")
        if ranking.tied:
            remarks.append(
                f"The last {ranking.tied} tie with pairs that are not listed: "
                f"their order is by name, not by {self.method}."
            )
        if ranking.checked and not ranking.confirmable:
            remarks.append("The evidence holds no new pair here, so no list could be confirmed.")
        if ranking.matched:
            remarks.append(f"Checked against {by_source(ranking.matched)}.")
        return remarks

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each candidate."""
        import pandas as pd

        rows = [
            self._row(ranking, rank, one)
            for ranking in self.rankings
            for rank, one in enumerate(ranking.candidates, 1)
        ]
        table = pd.DataFrame(rows, columns=None if rows else ["list", "rank", "mirna", "disease"])
        table = table.assign(method=self.method, dataset=self.dataset)
        return table.astype({"pubmed_articles": "Int64"} if "pubmed_articles" in table else {})

    def _row(self, ranking: Ranking, rank: int, one: Candidate) -> dict[str, Any]:
        parts = zip(self.part_names, one.parts, strict=True)
        return {
            "list": ranking.subject,
            "rank": rank,
            "mirna": one.mirna,
            "disease": one.disease,
            **({"title": self.titles.get(one.disease, "")} if self.titles else {}),
            "score": one.score,
            "status": one.status,
            "evidence": by_source(one.reports),
            **({"pubmed_articles": one.articles} if self.counted_articles else {}),
            "both_unlinked": one.unlinked,
            "similar_mirnas": _listed(one.similar_mirnas),
            "similar_diseases": _listed(one.similar_diseases),
            "shared_genes": "; ".join(one.genes),
            **{f"side_score_{name}": value for name, (value, _) in parts},
        }

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each list. The counts of a list that could not be checked are missing."""
        import pandas as pd

        rows = []
        for one in self.rankings:
            row = {"list": one.subject, "known_links": one.known_links}
            row |= {"listed": len(one.candidates), "checked": one.checked}
            if one.checked or one.confirmable:
                row |= dict(zip(_COUNTS, (*one.confirmed, one.confirmable), strict=True))
            rows.append(row | {"checked_against": by_source(one.matched)})
        columns = ["list", "known_links", "listed", "checked", *_COUNTS, "checked_against"]
        table = pd.DataFrame(rows, columns=columns).assign(method=self.method, dataset=self.dataset)
        return table.astype({"confirmed": "Int64", "confirmable": "Int64"})


_COUNTS = ("confirmed", "confirmed_by_degree", "confirmed_by_chance", "confirmable")


def total(tallies: Iterable[Tally]) -> Tally:
    method, degree, chance = map(sum, zip(Tally(0, 0.0, 0.0), *tallies, strict=True))
    return Tally(method, degree, chance)


def by_source(reports: list[Report]) -> str:
    diseases: dict[str, list[str]] = {}
    for source, disease in reports:
        diseases.setdefault(source, []).append(disease)
    return ", ".join(f"{source} ({'; '.join(names)})" for source, names in diseases.items())


def _listed(neighbours: list[Neighbour]) -> str:
    return "; ".join(f"{one.name} ({one.kind} {one.similarity:.2f})" for one in neighbours)
