"""Counts the PubMed articles that name a miRNA and a disease, through NCBI's E-utilities."""

import os
import re
import time
from collections import deque
from typing import Any

import requests

from mdabench.harness.arrays import digest
from mdabench.harness.knowledge import disease_words
from mdabench.harness.names import mirna_stem
from mdabench.harness.store import Entry, Store

ESEARCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
_KEPT_SECONDS = 30 * 86_400
_PAUSES = (1, 2, 4, 8, 16)
_LONGEST_PAUSE = 120
_REPLY_SECONDS = 30


class PubMedError(Exception):
    """The service gave no count. The message never holds the key."""


def mirna_phrases(name: str) -> list[str]:
    """Articles leave out the species and the copy: hsa-mir-16-2 is miR-16 or microRNA-16."""
    parts = re.fullmatch(r"[a-z]{3,4}-(mir|let|lin)-(\d+[a-z]*)", mirna_stem(name))
    if not parts:
        return _adjacent(re.findall(r"[^\W_]+", name.casefold()))
    kinds = ("mir", "microrna", "mirna") if parts[1] == "mir" else (parts[1],)
    return [f'"{kind}-{parts[2]}"[tiab]' for kind in kinds]


def disease_phrases(name: str) -> list[str]:
    """MeSH says neoplasms where articles say cancer."""
    words = re.findall(r"[^\W_]+", " ".join(disease_words(name)))
    spoken = ["cancer" if word == "neoplasms" else word for word in words]
    return list(dict.fromkeys(_adjacent(words) + _adjacent(spoken)))


def _adjacent(words: list[str]) -> list[str]:
    """Side by side in any order, which undoes "Carcinoma, Hepatocellular".

    PubMed has no escapes, so a name keeps only its letters and digits; its operators are capitals.
    """
    field = "tiab:~0" if len(words) > 1 else "tiab"
    return [f'"{" ".join(words)}"[{field}]'] if words else []


def query(sides: list[list[str]]) -> str:
    return " AND ".join(f"({' OR '.join(phrases)})" for phrases in sides)


class PubMed:
    def __init__(self) -> None:
        self._address = os.environ.get("MDABENCH_ESEARCH") or ESEARCH
        given = {"api_key": os.environ.get("NCBI_API_KEY"), "email": os.environ.get("NCBI_EMAIL")}
        self._fields = {"db": "pubmed", "retmode": "json", "retmax": "0", "tool": "mdabench"}
        self._fields |= {field: value for field, value in given.items() if value}
        self._answered: deque[float] = deque(maxlen=10 if given["api_key"] else 3)
        self._store, self._session = Store(), requests.Session()
        self.failure = ""
        """Once the service has failed, only stored counts are given."""

    def close(self) -> None:
        self._session.close()

    def count(self, mirna: str, disease: str) -> int | None:
        """None if the service gave no answer, which is not the same as 0."""
        sides = [mirna_phrases(mirna), disease_phrases(disease)]
        key = digest(self._address, sides)
        entry = self._store.get("pubmed", key)
        if entry and time.time() - entry.facts["asked"] < _KEPT_SECONDS:
            return int(entry.facts["count"])
        if self.failure or not all(sides):
            return None
        try:
            count = self._count(sides)
        except PubMedError as error:
            self.failure = str(error)
            return None
        self._store.put("pubmed", key, Entry({"count": count, "asked": time.time()}, {}))
        return count

    def _count(self, sides: list[list[str]]) -> int:
        """PubMed drops or loosens a phrase that it does not know, so ask again without it."""
        while all(sides):
            count, unknown = self._search(query(sides))
            kept = [[one for one in phrases if _bare(one) not in unknown] for phrases in sides]
            if not count or kept == sides:
                return count
            sides = kept
        return 0

    def _search(self, term: str) -> tuple[int, set[str]]:
        for pause in (*_PAUSES, 0):
            try:
                reply = self._post(term)
            except requests.RequestException as error:
                cause = f"it could not be reached ({type(error).__name__})"
            else:
                if reply.status_code == requests.codes.ok:
                    try:
                        return _read(reply.json()["esearchresult"])
                    except (ValueError, LookupError, TypeError, AttributeError):
                        cause = "its reply held an error in place of a count"
                else:
                    cause = f"it answered with status {reply.status_code}"
                    if reply.status_code < 500 and reply.status_code not in (408, 429):
                        raise PubMedError(
                            cause + "; check NCBI_API_KEY" * ("api_key" in self._fields)
                        )
                asked = reply.headers.get("Retry-After", "")
                if pause and asked.isdecimal():
                    pause = min(max(pause, int(asked)), _LONGEST_PAUSE)
            time.sleep(pause)
        raise PubMedError(f"{cause}, {len(_PAUSES) + 1} times in a row")

    def _post(self, term: str) -> requests.Response:
        """Timed from replies, so no delay on the way can crowd the requests as NCBI sees them."""
        if len(self._answered) == self._answered.maxlen:
            time.sleep(max(0, self._answered[0] + 1 - time.monotonic()))
        try:  # In a POST, the key stays out of addresses and so out of logs.
            fields = self._fields | {"term": term}
            return self._session.post(
                self._address, fields, timeout=_REPLY_SECONDS, allow_redirects=False
            )
        finally:
            self._answered.append(time.monotonic())


def _read(result: dict[str, Any]) -> tuple[int, set[str]]:
    """The count, and the phrases that PubMed did not know."""
    if "ERROR" in result:
        raise ValueError
    unknown = [
        *result.get("warninglist", {}).get("quotedphrasesnotfound", ()),
        *result.get("errorlist", {}).get("phrasesnotfound", ()),
    ]
    return int(result["count"]), set(map(_bare, unknown))


def _bare(phrase: str) -> str:
    """Replies repeat a phrase with or without its quotes and field."""
    return " ".join(re.findall(r"[^\W_]+", phrase.partition("[")[0].casefold()))
