"""What is known of one side apart from its links, as kernels and as traits of each entity."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.names import mirna_stem, name_key
from mdabench.harness.training import Similarities

_NUMBER = re.compile(r"-(?:mir|let|lin)-(\d{1,9})[a-z]*$")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STEM_LETTERS = 5


class Knowledge(NamedTuple):
    kernels: list[Floats]
    """Similarities that are 0 within a group of copies, and so on the diagonal."""
    blend: Floats
    """Their mean."""
    traits: list[Floats]
    groups: Ints


def knowledge(similarities: Similarities, groups: Ints, names: Sequence[str] | None) -> Knowledge:
    """From the similarities that do not depend on links, and from the names if they are given."""
    kernels = [sharpened(similarities.build(name), groups) for name in similarities.independent]
    traits = [np.log(np.bincount(groups)[groups])]
    if names is not None:
        traits.append(np.log([len(name_key(name)) for name in names]))
        numbers = mirna_numbers(names)
        if np.isnan(numbers).mean() < 0.5:
            # Numbers follow the order of discovery, and neighbours in the genome often have
            # consecutive ones.
            traits.append(np.log1p(np.nan_to_num(numbers, nan=float(np.nanmedian(numbers)))))
            alike = np.nan_to_num(1 / (1 + np.abs(numbers - numbers[:, None])), copy=False)
        else:
            alike = shared_words(names)
        kernels.append(sharpened(alike, groups))
    blend = np.zeros((len(groups), len(groups)), np.float32)
    for kernel in kernels:
        blend += kernel / len(kernels)
        closest = kernel.max(axis=1)
        # A general heading is the nearest neighbour of many specific ones.
        nearest_to = (kernel > 0.9 * closest[:, None]).sum(axis=0)
        traits += [np.log(kernel.sum(axis=1) + 0.1), closest, np.log1p(nearest_to)]
    return Knowledge(kernels, blend, traits, groups)


def without_copies(kernel: Floats, groups: Ints) -> Floats:
    """Sets the entries within each group to 0, in place."""
    kernel[groups[:, None] == groups] = 0
    return kernel


def sharpened(similarity: Floats, groups: Ints) -> Floats:
    """The squared excess over the mean similarity, on a scale of 0 to 1. Overwrites its input."""
    similarity = without_copies(similarity, groups)
    similarity -= max(similarity.mean(), 0)
    np.maximum(similarity, 0, out=similarity)
    similarity /= similarity.max() or 1
    return np.square(similarity, dtype=np.float32)


def mirna_numbers(names: Sequence[str]) -> Floats:
    """21 for hsa-miR-21-5p; NaN for a name that is no miRNA's."""
    matches = [_NUMBER.search(mirna_stem(name)) for name in names]
    return np.array([float(found[1]) if found else np.nan for found in matches], np.float32)


def shared_words(names: Sequence[str]) -> Floats:
    """The cosine between names' word stems, with rare stems weighing more."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(stem, len(columns)))
        for row, name in enumerate(names)
        for stem in sorted({word[:_STEM_LETTERS] for word in _WORD.findall(name_key(name))})
    ]
    rows, stems = np.array(cells, dtype=int).reshape(-1, 2).T
    weights = np.log((len(names) + 1) / np.bincount(stems))[stems]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    words = sparse.csr_array((weights, (rows, stems)), (len(names), len(columns)), np.float32)
    cosine: Floats = (words @ words.T).toarray()
    return cosine
