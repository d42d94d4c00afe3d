"""Plugins that know more than a data set: reported links, and what names stand for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mdabench.harness.arrays import digest, file_digest
from mdabench.harness.parameters import Configurable
from mdabench.harness.sources import trace_code
from mdabench.harness.store import Entry, Store

_ABBREVIATION = re.compile(r"\s\((?![IVX]+\))[A-Z][a-z]?[A-Z][\w-]*\)\s*$")
_SAME_WORDS = dict.fromkeys(("cancer", "cancers", "neoplasms"), "neoplasm")


class Reported(NamedTuple):
    pairs: list[tuple[str, str]]
    """(miRNA, disease), spelled as in the source."""
    skipped: dict[str, int]
    """How many rows gave no pair, by reason."""


class Evidence(Configurable):
    """A table of reported links, to check candidates against."""

    def load(self) -> Reported:
        raise NotImplementedError(f"{type(self).__name__} needs a load(self) method.")


class Annotation(Configurable):
    """What is known of names. Each method leaves out the names that it does not know.

    Answers are plain dicts and lists, and are kept in the result store.
    """

    def files(self) -> Sequence[Path]:
        """Every file that the answers depend on."""
        return ()

    def renamed(self, mirnas: list[str]) -> dict[str, str]:
        """The current name of each miRNA that goes by a former one."""
        return {}

    def headings(self, diseases: list[str]) -> dict[str, tuple[list[str], list[str]]]:
        """The identifiers of each disease, and those of the diseases above it."""
        return {}

    def genes(
        self, mirnas: list[str], diseases: list[str]
    ) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Each miRNA's target genes, and each disease's genes."""
        return {}, {}


def ask(annotation: Annotation | None, question: str, *names: list[str]) -> Any:
    """Call one of an annotation's methods, or fetch what the same call returned."""
    if annotation is None:
        return getattr(Annotation(), question)(*names)
    code = trace_code([type(annotation).__module__]).fingerprint
    files = [file_digest(path) for path in annotation.files()]
    store, key = Store(), digest(code, annotation.label, files, question, names)
    entry = store.get("steps", key)
    if entry is None:
        entry = Entry({"answer": getattr(annotation, question)(*names)}, {})
        store.put("steps", key, entry)
    return entry.facts["answer"]


def disease_words(name: str) -> list[str]:
    """Without case, punctuation, possessives or a closing abbreviation; cancer reads neoplasm."""
    plain = re.sub(r"['\u2019]s\b", "", _ABBREVIATION.sub("", name).casefold())
    return [_SAME_WORDS.get(word, word) for word in re.findall(r"[\w+]+", plain)]


def disease_key(name: str) -> str:
    """Equal for "Carcinoma, Hepatocellular" and "hepatocellular carcinoma (HCC)"."""
    return " ".join(sorted(disease_words(name)))
