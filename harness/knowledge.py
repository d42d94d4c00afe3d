"""Plugins that know more than a data set: reported links, and what names stand for."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict

from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.names import mirna_stem
from mdabench.harness.parameters import Configurable
from mdabench.harness.sources import trace_code
from mdabench.harness.store import Entry, Store

_ABBREVIATION = re.compile(r"\s\((?![IVX]+\))[A-Z][a-z]?[A-Z][\w-]*\)\s*$")
_PLURAL = re.compile(r"(?<=\w\w[^ius])s$")

Genes: TypeAlias = dict[str, list[str]]


class Reported(NamedTuple):
    pairs: list[tuple[str, str]]
    """(miRNA, disease), spelled as in the source."""
    skipped: dict[str, int]
    """How many rows gave no pair, by reason."""


class Place(TypedDict):
    """Where a disease stands in an ontology."""

    own: list[str]
    """Identifiers of this very disease."""
    filed: list[str]
    """The headings that stand in for it, if it is no heading itself."""
    above: list[str]
    """Every heading above those."""
    title: str
    """What to call it, if its name is an identifier."""
    phrase: str
    """What articles call it, if not by its name."""


class Evidence(Configurable):
    """A table of reported links, to check candidates against."""

    def load(self) -> Reported:
        raise NotImplementedError(f"{type(self).__name__} needs a load(self) method.")


class Annotation(Configurable):
    """What is known of names. Each method leaves out the names that it does not know.

    Answers are plain dicts and lists.
    """

    def files(self) -> Sequence[Path]:
        """Every file that the answers depend on. If given, they are kept in the result store."""
        return ()

    def renamed(self, mirnas: list[str]) -> dict[str, str]:
        """The current name of each miRNA that goes by a former one."""
        return {}

    def places(self, diseases: list[str]) -> dict[str, Place]:
        return {}

    def genes(self, mirnas: list[str], diseases: list[str]) -> tuple[Genes, Genes]:
        """Each miRNA's target genes, and each disease's genes."""
        return {}, {}


class Knowledge:
    """An annotation, with its answers kept in the store."""

    def __init__(self, annotation: Annotation) -> None:
        self._annotation = annotation
        self._identity = None
        if files := annotation.files():
            code = trace_code([type(annotation).__module__]).fingerprint
            self._identity = digest(code, annotation.label, [file_digest(path) for path in files])

    def _ask(self, question: str, *names: Iterable[str]) -> Any:
        lists = [sorted(set(some)) for some in names]
        store, key = Store(bypass=not self._identity), digest(self._identity, question, lists)
        entry = store.get("steps", key)
        if entry is None:
            entry = Entry({"answer": getattr(self._annotation, question)(*lists)}, {})
            store.put("steps", key, entry)
        return entry.facts["answer"]

    def stems(self, mirnas: Iterable[str]) -> dict[str, str]:
        """For each name, what its copies, arms, star forms and former names have in common."""
        names = set(mirnas)
        current = self._ask("renamed", names)
        return {name: mirna_stem(current.get(name, name)) for name in names}

    def places(self, diseases: Iterable[str]) -> dict[str, Place]:
        """An unknown disease gets an empty place."""
        names = set(diseases)
        nowhere = Place(own=[], filed=[], above=[], title="", phrase="")
        found = self._ask("places", names)
        return {name: found.get(name, nowhere) for name in names}

    def genes(self, mirnas: Iterable[str], diseases: Iterable[str]) -> tuple[Genes, Genes]:
        targets, disease_genes = self._ask("genes", mirnas, diseases)
        return targets, disease_genes


def disease_words(name: str) -> list[str]:
    """Without case, punctuation, possessives or a closing abbreviation."""
    plain = re.sub(r"['\u2019]s\b", "", _ABBREVIATION.sub("", name).casefold())
    return re.findall(r"[\w+]+", plain)


def disease_key(name: str) -> str:
    """Equal for "Carcinoma, Hepatocellular" and "hepatocellular carcinomas (HCC)".

    Cancer reads as neoplasm, as in MeSH.
    """
    words = (_PLURAL.sub("", re.sub("ies$", "y", word)) for word in disease_words(name))
    return " ".join(sorted("neoplasm" if word == "cancer" else word for word in words))
