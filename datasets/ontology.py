"""Finds the MeSH descriptors behind a disease's name or OMIM id."""

import csv
import re
from collections import defaultdict

from mdabench.datasets import mesh
from mdabench.datasets.downloads import fetch
from mdabench.harness.knowledge import Place, disease_key

CROSS_REFERENCES = "disease-ontology/xrefs.tsv"
OMIM_RECORDS = "simnetrlmda/Phenotype2Genes_Full.txt"
_SYNONYMS = "disease-ontology/term-names.tsv"
_HMDD_NAMES = "hmdd-raw/HMDD3_causal_info.csv"
FILES = (CROSS_REFERENCES, OMIM_RECORDS, _SYNONYMS, _HMDD_NAMES, *mesh.FILES)
_LOCUS = re.compile(r",? susceptibility( to)?\b.*|,? \d+$", re.IGNORECASE)


def table_rows(name: str, delimiter: str = "\t") -> list[dict[str, str]]:
    """A pinned table that has a header and no quoting."""
    with fetch(name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter, quoting=csv.QUOTE_NONE))


def cross_references() -> dict[str, dict[str, set[str]]]:
    """Each Disease Ontology term's ids in other resources, such as MSH and OMIM."""
    terms: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in table_rows(CROSS_REFERENCES):
        terms[row["doid_code"]][row["resource"]].add(row["resource_id"])
    return terms


def phenotypes_by_heading() -> dict[str, set[str]]:
    """A MeSH id stands for every OMIM id that shares a Disease Ontology term with it."""
    phenotypes: dict[str, set[str]] = defaultdict(set)
    for term in cross_references().values():
        for heading in term["MSH"]:
            phenotypes[heading] |= {f"MIM{number}" for number in term["OMIM"]}
    return phenotypes


def omim_id(name: str) -> str | None:
    """MIM114480, from that spelling, OMIM:114480 or the bare number."""
    found = re.fullmatch(r"(?:O?MIM[: ]?)?(\d{6})", name.strip(), flags=re.IGNORECASE)
    return f"MIM{found[1]}" if found else None


class Ontology:
    """MeSH, reached by heading, by Disease Ontology synonym, by HMDD's name or by OMIM id."""

    def __init__(self) -> None:
        self.mesh = mesh.Mesh.published()
        self.records = {row["MIMID"]: row for row in table_rows(OMIM_RECORDS)}
        self._by_phenotype: dict[str, set[str]] = defaultdict(set)
        for heading, phenotypes in phenotypes_by_heading().items():
            for phenotype in phenotypes:
                self._by_phenotype[phenotype].add(heading)
        headings = {disease_key(name): key for key, (name, _) in self.mesh.entries.items()}
        self._by_name = self._synonyms() | headings
        self._filed_by_hmdd = self._hmdd_names()

    def _hmdd_names(self) -> dict[str, str]:
        """HMDD files a disease that is no heading under the nearest one, often its parent."""
        with fetch(_HMDD_NAMES).open(encoding="utf-8", newline="") as stream:
            filed = {row["disease"]: row["mesh_name"] for row in csv.DictReader(stream)}
        found = {name: self.mesh.descriptor(heading) for name, heading in filed.items()}
        return {disease_key(name): key for name, key in found.items() if key}

    def _synonyms(self) -> dict[str, str]:
        """Those that point to one heading only."""
        terms = cross_references()
        found: dict[str, set[str]] = defaultdict(set)
        for row in table_rows(_SYNONYMS):
            headings = terms[row["doid"]]["MSH"] & self.mesh.entries.keys()
            # A short synonym is an abbreviation, which several diseases may have.
            if headings and row["type"] in ("name", "exact-synonym") and len(row["name"]) > 5:
                found[disease_key(row["name"])] |= headings
        return {name: keys.pop() for name, keys in found.items() if len(keys) == 1}

    def place(self, name: str) -> Place:
        """A phenotype that the Disease Ontology lacks is looked up by its OMIM title."""
        title = phrase = ""
        filed: set[str] = set()
        if phenotype := omim_id(name):
            title = self.records.get(phenotype, {}).get("Name", "").partition(";")[0].strip()
            title = title.capitalize()
            phrase = _LOCUS.sub("", title)
            own = {phenotype}
            filed = self._by_phenotype.get(phenotype) or _named(self._by_name, title, phrase)
        elif descriptor := self.mesh.descriptor(name):
            own = {descriptor}
            if descriptor == name.upper():
                title = phrase = self.mesh.entries[descriptor][0]
        elif re.fullmatch(
            r"[CD]\d{6,9}", name
        ):  # Outside the disease tree, but OMIM may map to it.
            own = {name}
        elif not (own := _named(self._by_name, name, name.partition(" (")[0])):
            filed = _named(self._filed_by_hmdd, name)
        above = {key for one in own | filed for key in self.mesh.ancestors(one)} - own - filed
        return Place(
            own=sorted(own), filed=sorted(filed), above=sorted(above), title=title, phrase=phrase
        )


def _named(descriptors: dict[str, str], *spellings: str) -> set[str]:
    """The descriptor of the first spelling that has one."""
    keys = [key for key in map(disease_key, spellings) if key in descriptors]
    return {descriptors[key] for key in keys[:1]}
