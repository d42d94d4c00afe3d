"""miRNA similarity from shared target genes."""

import warnings
from collections.abc import Mapping, Sequence, Set

import numpy as np

from mdabench.datasets import mirbase
from mdabench.datasets.downloads import catalogue, fetch
from mdabench.harness.arrays import Arrays, Floats
from mdabench.harness.memo import remembered
from mdabench.harness.names import name_key
from mdabench.harness.similarity import Similarity

MIRTARBASE = "mirna-targets/mirtarbasegene.rda"
FILES = (MIRTARBASE, *mirbase.FILES)


def mirtarbase() -> dict[str, set[str]]:
    """The gene symbols that each mature miRNA targets, by its name's key."""
    fetch(MIRTARBASE)
    table = remembered(_read_mirtarbase, catalogue()[MIRTARBASE].sha256)
    genes = table["genes"].astype(object)
    groups = np.split(genes[table["targets"]], table["starts"][1:])
    return {str(mirna): set(group) for mirna, group in zip(table["mirnas"], groups, strict=True)}


def _read_mirtarbase(_checksum: str) -> Arrays:
    """Parsing R's format takes seconds, so every data set shares one reading of it."""
    import rdata

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The file is a tibble, which rdata reads as a data frame.
        (table,) = rdata.read_rda(fetch(MIRTARBASE)).values()
    keys = np.array([name_key(mirna) for mirna in table["miRNA"].tolist()])
    order = keys.argsort()
    mirnas, starts = np.unique(keys[order], return_index=True)
    genes, targets = np.unique(table["Target"].to_numpy(str)[order], return_inverse=True)
    return {"mirnas": mirnas, "starts": starts, "genes": genes, "targets": targets}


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
