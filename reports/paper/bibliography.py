"""BibTeX entries for the methods and data of a run."""

import re
from pathlib import Path
from typing import Any

from mdabench.harness import InputError
from mdabench.harness.registry import Kind, registry
from mdabench.reports.naming import stems
from mdabench.reports.paper.latex import latex_text

CORRECTED_T = "nadeau2003inference"
_KEYS = {
    "hmdd-v1.0": "lu2008hmdd",
    "hmdd-v2.0": "li2014hmdd",
    "hmdd-v2.0-550": "li2014hmdd",
    "hmdd-v3.2": "huang2019hmdd",
    "hmdd-v3.2-full": "huang2019hmdd",
    "hmdd-v4.0": "cui2024hmdd",
    "katz": "qu2018katzmda",
    "rwrh": "li2010rwrh",
    "grnmf": "xiao2018grnmf",
    "hgimda": "chen2016hgimda",
    "imcmda": "chen2018imcmda",
    "rlsmda": "chen2014rlsmda",
    "wbsmda": "chen2016wbsmda",
    "rknnmda": "chen2017rknnmda",
    "mamfgat": "jin2024mamfgat",
    "mhxgmda": "wen2024mhxgmda",
    "rlnsf-mda": "rlnsfmda",
    "simnetrlmda": "simnetrlmda",
}


class Bibliography:
    """Holds an entry for everything that has been cited."""

    def __init__(self) -> None:
        shipped = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
        self._shipped = {re.split("[{,]", one)[1]: one.strip() for one in shipped.split("\n\n")}
        self._entries: dict[str, str] = {}
        self._own: dict[str, str] = {}
        """The name of the first plugin to give each citation that has no shipped entry."""

    def cite_key(self, key: str) -> str:
        self._entries[key] = self._shipped[key]
        return key

    def cite(self, kind: Kind, plugin: dict[str, Any]) -> str | None:
        """The key for a method or data set of the record; None if it cites nothing."""
        name, citation = plugin["name"], plugin["citation"]
        if not citation or plugin.get("generated"):
            return None
        if name in _KEYS and citation == _installed_citation(kind, name):
            return self.cite_key(_KEYS[name])
        self._own.setdefault(citation, name)
        key = "mdabench-" + dict(zip(self._own, stems(self._own.values()), strict=True))[citation]
        fields = f"  key = {{{latex_text(name)}}},\n  note = {{{latex_text(citation)}}}"
        self._entries[key] = f"@misc{{{key},\n{fields}\n}}"
        return key

    def __str__(self) -> str:
        return "".join(f"{entry}\n\n" for entry in self._entries.values())


def _installed_citation(kind: Kind, name: str) -> str | None:
    """A user's own method may share a built-in's name, but not its paper."""
    try:
        return str(registry().load(kind, name).citation)
    except InputError:
        return None
