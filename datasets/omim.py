"""The data of SimNetRLMDA and MHMDA: HMDD's links between OMIM phenotypes and network nodes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from mdabench.datasets import mirbase, ontology, targets
from mdabench.datasets.downloads import fetch
from mdabench.datasets.hmdd import HMDD_V2, Benchmark, Published
from mdabench.datasets.networks import integrated, read_network, shared_target_network
from mdabench.datasets.ontology import CROSS_REFERENCES, OMIM_RECORDS
from mdabench.harness import Dataset, Side, Similarity
from mdabench.harness.names import mirna_stem, name_key

PHENOTYPES = "simnetrlmda/DiseaseSimNet_OMIM.txt"
LINKS_V2 = "simnetrlmda/Phenotype2miRNAs_HMDD.csv"
LINKS_V4 = "hmdd-v4.0/positive sample21213.npy"
NETWORK_FILES = {"S": "simnetrlmda/miRNANetS.txt", "W": "simnetrlmda/miRNANetW.txt"}
B_CUT = 0.07
"""In steps of 0.01, the cut nearest the density of the published miRNANetB, 2.4% of pairs."""
ORIGINS = {
    "S": "miRNANetS as published: shared TargetScan targets",
    "W": "miRNANetW as published: shared miRWalk targets",
    "B": f"miRNANetB, rebuilt: shared miRTarBase targets of precursors, from {B_CUT} up",
}

Pairs = list[tuple[str, str]]
Counts = dict[str, int]


class HmddOmim(Benchmark):
    """HMDD mapped to OMIM as SimNetRLMDA used it, within networks of 5,080 diseases and of miRNAs.

    networks chooses TargetScan (S), miRWalk (W), the rebuilt miRTarBase (B) or an integration.
    matching=exact keeps only the links whose miRNA is spelled as in S or W, as the paper does.
    """

    name = "hmdd-omim"
    citation = f"{HMDD_V2} Networks: SimNetRLMDA, doi:10.1186/s12859-026-06554-5."
    terms = (
        f"{Published.terms} The Disease Ontology is under CC BY 3.0. No terms were found for the "
        "networks; check OMIM's before passing on its titles."
    )

    networks: Literal["S", "W", "B", "SB", "WS", "WB", "WSB"] = "S"
    matching: Literal["names", "exact"] = "names"
    links: Literal["v2", "v4"] = "v2"

    @property
    def needs(self) -> tuple[str, ...]:  # type: ignore[override]
        links = (LINKS_V2,) if self.links == "v2" else (LINKS_V4, CROSS_REFERENCES)
        layers = [NETWORK_FILES.get(letter, targets.MIRTARBASE) for letter in self.networks]
        return (PHENOTYPES, OMIM_RECORDS, *links, *layers, *mirbase.FILES)

    def load(self) -> Dataset:
        base = mirbase.MirBase()
        counts: Counts = {}
        diseases = _disease_side()
        layers = {letter: _layer(letter, base, counts) for letter in self.networks}
        listed = _links_v2(counts) if self.links == "v2" else _links_v4(counts)
        phenotypes = set(diseases.names)
        inside = [pair for pair in listed if pair[1] in phenotypes]
        counts["links dropped: the disease is not in the network"] = len(listed) - len(inside)
        pairs = self._placed(inside, layers, base, counts)
        dataset = Dataset.from_pairs(pairs, _mirna_side(layers), diseases, counts=counts)
        return replace(dataset, notes=self._notes(), exposes_links=self.expose_links)

    def _placed(
        self, links: Pairs, layers: Mapping[str, Similarity], base: mirbase.MirBase, counts: Counts
    ) -> Pairs:
        """Put each link on its miRNA's nodes in every chosen network; count both matchings."""
        mirnas = {mirna for mirna, _ in links}
        matchings = {
            matching: _nodes_of(mirnas, layers, base, exact=matching == "exact")
            for matching in ("exact", "names")
        }
        for matching, nodes_of in matchings.items():
            matched = sum(bool(nodes_of[mirna]) for mirna, _ in links)
            counts[f"links that match the networks with matching={matching}"] = matched
        nodes_of = matchings[self.matching]
        spread = [len(nodes_of[mirna]) for mirna, _ in links]
        counts["links dropped: the miRNA matches no node"] = spread.count(0)
        counts["pairs added: the miRNA matches several nodes"] = sum(n - 1 for n in spread if n)
        return [(node, disease) for mirna, disease in links for node in nodes_of[mirna]]

    def _notes(self) -> tuple[str, ...]:
        rebuilt = "Network B is rebuilt from miRTarBase; it is not the published miRNANetB."
        mapped = (
            "HMDD v4.0's diseases are mapped from MeSH to OMIM through the Disease Ontology. "
            "Phenotypes of one MeSH heading get the same links, which makes them easy to predict."
        )
        return (rebuilt,) * ("B" in self.networks) + (mapped,) * (self.links == "v4")


def match_names(
    names: Iterable[str], nodes: Iterable[str], base: mirbase.MirBase
) -> dict[str, set[str]]:
    """The node of the same name; else that of the name's stem; else its precursors' products."""
    keys = {name_key(node) for node in nodes}
    products = defaultdict(set)
    for key in keys:
        for precursor in base.precursors(key):
            products[precursor].add(key)
    return {
        name: keys & {name_key(name)}
        or keys & {mirna_stem(name)}
        or {key for precursor in base.precursors(name) for key in products[precursor]}
        for name in names
    }


def _nodes_of(
    mirnas: set[str], layers: Mapping[str, Similarity], base: mirbase.MirBase, *, exact: bool
) -> dict[str, set[str]]:
    spelling_of = {name_key(node): node for layer in layers.values() for node in layer.nodes}
    found: dict[str, set[str]] = {mirna: set() for mirna in mirnas}
    for letter, layer in layers.items():
        for mirna, keys in match_names(mirnas, layer.nodes, base).items():
            if exact and letter != "B":
                keys &= {name_key(mirna)}
            found[mirna] |= {spelling_of[key] for key in keys}
    return found


def _layer(letter: str, base: mirbase.MirBase, counts: Counts) -> Similarity:
    if letter in NETWORK_FILES:
        return read_network(fetch(NETWORK_FILES[letter]), ORIGINS[letter])
    mature = targets.mirtarbase()
    genes: dict[str, set[str]] = defaultdict(set)
    for name, targeted in mature.items():
        for precursor in base.precursors(name):
            genes[precursor.name] |= targeted
    unplaced = sum(not base.precursors(name) for name in mature)
    counts["miRTarBase miRNAs left out of B: no precursor in miRBase"] = unplaced
    return shared_target_network(dict(sorted(genes.items())), B_CUT, ORIGINS[letter])


def _mirna_side(layers: Mapping[str, Similarity]) -> Side:
    if len(layers) == 1:
        (network,) = layers.values()
        return Side(network.nodes, {"targets": network})
    parts = ", ".join("rebuilt B" if letter == "B" else letter for letter in layers)
    network = integrated(list(layers.values()), f"the per-edge average of networks {parts}")
    singles = {f"targets-{letter}": layer for letter, layer in layers.items()}
    return Side(network.nodes, {"targets": network, **singles})


def _disease_side() -> Side:
    origin = "phenotype similarity as published: each OMIM record's five nearest"
    network = read_network(fetch(PHENOTYPES), origin)
    titles = {row["MIMID"]: row["Name"].strip() for row in ontology.table_rows(OMIM_RECORDS)}
    return Side(network.nodes, {"phenotype": network}, titles)


def _links_v2(counts: Counts) -> Pairs:
    pairs = [(row["miRNA"], row["disease"]) for row in ontology.table_rows(LINKS_V2, ",")]
    counts["links in the file"] = len(pairs)
    return pairs


def _links_v4(counts: Counts) -> Pairs:
    phenotypes = ontology.phenotypes_by_heading()
    listed = np.load(fetch(LINKS_V4)).tolist()
    headings = {heading for _, heading in listed}
    pairs = sorted({(mirna, one) for mirna, heading in listed for one in phenotypes[heading]})
    counts |= {
        "links in the file": len(listed),
        "MeSH diseases in the file": len(headings),
        "MeSH diseases with an OMIM id": sum(bool(phenotypes[heading]) for heading in headings),
        "links dropped: the disease has no OMIM id": sum(not phenotypes[h] for _, h in listed),
        "links after mapping to OMIM": len(pairs),
    }
    return pairs
