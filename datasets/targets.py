"""miRNA similarity from shared target genes."""

import bz2
import re
from collections.abc import Mapping, Sequence, Set

import numpy as np

from mdabench.datasets import mirbase
from mdabench.datasets.downloads import fetch
from mdabench.harness.arrays import Floats
from mdabench.harness.names import name_key
from mdabench.harness.similarity import Similarity

MIRTARBASE = "mirna-targets/mirtarbasegene.rda"
FILES = (MIRTARBASE, *mirbase.FILES)

# R Internals, "Serialization Formats": type and flags, then a length, each of four bytes.
_STRING = re.compile(r"\0\x04\0\x09.{4}([^\0]*)", re.DOTALL)
_VECTOR_START = re.compile(r"\0\0\0\x10(?=.{4}\0\x04\0\x09)", re.DOTALL)


def mirtarbase() -> dict[str, set[str]]:
    """The gene symbols that each mature miRNA targets, by its name's key.

    The file is pinned by its checksum, and is two of R's character vectors. Picking out their
    strings takes a twentieth of the time that the general reader, rdata, needs.
    """
    serialised = bz2.decompress(fetch(MIRTARBASE).read_bytes()).decode("latin-1")
    mirnas, genes = (
        _STRING.findall(vector)[: int.from_bytes(vector[:4].encode("latin-1"))]
        for vector in _VECTOR_START.split(serialised)[1:3]
    )
    keys = {mirna: name_key(mirna) for mirna in set(mirnas)}
    targets: dict[str, set[str]] = {key: set() for key in sorted(keys.values())}
    for mirna, gene in zip(mirnas, genes, strict=True):
        targets[keys[mirna]].add(gene)
    return targets


def precursor_targets(names: Sequence[str], base: mirbase.MirBase) -> dict[str, set[str]]:
    """Each precursor gets the targets of its mature products."""
    mature = mirtarbase()
    return {
        name: {
            gene
            for precursor in base.precursors(name)
            for product in precursor.products
            for gene in mature.get(name_key(product), ())
        }
        for name in names
    }


def shared_targets(targets: Mapping[str, Set[str]]) -> Floats:
    """The number of shared targets over the size of the larger target set."""
    from scipy import sparse

    column_of: dict[str, int] = {}
    columns = [
        column_of.setdefault(gene, len(column_of)) for one in targets.values() for gene in one
    ]
    sizes = np.array([len(one) for one in targets.values()])
    shape = len(targets), len(column_of)
    table = sparse.csr_array((np.ones(len(columns)), columns, [0, *sizes.cumsum()]), shape=shape)
    similarity: Floats = (table @ table.T).toarray() / np.maximum.outer(sizes, sizes).clip(1)
    np.fill_diagonal(similarity, 1)
    return similarity


def mirna_similarities(names: Sequence[str]) -> dict[str, Similarity]:
    """Every association-independent similarity that miRBase and miRTarBase give."""
    base = mirbase.MirBase()
    shared = shared_targets(precursor_targets(names, base))
    origin = "shared miRTarBase targets, over the larger target set"
    return {
        "targets": Similarity(tuple(names), shared, origin=origin),
        "sequence": base.sequence_similarity(names),
        "family": base.family_similarity(names),
    }
