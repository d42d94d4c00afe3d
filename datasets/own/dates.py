"""When each link was first reported: a PubMed id, a year or a day."""

import math
import re

import numpy as np

from mdabench.datasets.own.lists import Cells, Listing
from mdabench.harness.arrays import Floats
from mdabench.harness.cells import to_number

_DAY = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?(?:[T ].*)?)?")
_THOUSANDS = re.compile(r"\d{1,3}(?:[,. ]\d{3}){2}")
_SEVERAL = re.compile(r"\d{5,}(?: ?[;,|] ?\d{5,})+")


def read_dates(cells: Cells) -> Floats:
    """Numbers that grow with time, and NaN for what is no date.

    Only days that start with the year are read, since 01/02/2024 has two meanings. Among days,
    a bare year or month counts as its last day.
    """
    days = [_DAY.fullmatch(cell) for cell in cells.distinct]
    if any(day and day[2] for day in days):
        dates = [
            int(day[1]) * 10_000 + int(day[2] or 12) * 100 + int(day[3] or 31) if day else math.nan
            for day in days
        ]
    else:
        dates = list(map(_earliest, cells.distinct))
    return np.array(dates, dtype=float)[cells.codes]


def _earliest(cell: str) -> float:
    if _SEVERAL.fullmatch(cell):
        return min(map(float, re.findall(r"\d+", cell)))
    number = to_number(re.sub(r"\D", "", cell) if _THOUSANDS.fullmatch(cell) else cell)
    return number if number is not None and number.is_integer() else math.nan


def dates_of_articles(listing: Listing, pubmed_ids: Floats, missing: str) -> Floats:
    """Look PubMed ids up in a table of ids and dates."""
    columns = [listing.headed("pmid")[0], listing.headed("date")[0]]
    _, (ids, dates) = listing.read(columns, 0, missing)
    date_of: dict[float, float] = {}
    for article, date in zip(ids.numbers().tolist(), read_dates(dates).tolist(), strict=True):
        date_of[article] = min(date, date_of.get(article, date))
    return np.array([date_of.get(article, math.nan) for article in pubmed_ids.tolist()])
