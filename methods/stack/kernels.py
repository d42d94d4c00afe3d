"""What is known of one side apart from its links, as kernels and as traits of each entity."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.names import mirna_stem, name_key
from mdabench.harness.training import Similarities

_NUMBER = re.compile(r"(?:mir|let|lin)-(\d+)[a-z]*$")


class Knowledge(NamedTuple):
    kernels: list[Floats]
    """Similarities that are 0 within a group of copies, and so on the diagonal."""
    traits: list[Floats]
    groups: Ints


def knowledge(names: Sequence[str], similarities: Similarities, groups: Ints) -> Knowledge:
    numbers = [_NUMBER.search(mirna_stem(name)) for name in names]
    number = np.array([float(found[1][:9]) if found else np.nan for found in numbers], np.float32)
    traits = [np.log(np.bincount(groups)[groups])]
    kernels = [sharpened(similarities.build(name), groups) for name in similarities.independent]
    if np.isnan(number).mean() < 0.5:
        traits.append(np.log1p(np.nan_to_num(number, nan=float(np.nanmedian(number)))))
        near = np.nan_to_num(1 / (1 + np.abs(number - number[:, None])))
        kernels.append(sharpened(near, groups))
    else:
        kernels.append(sharpened(shared_words(names), groups))
    traits += [np.log(kernel.sum(axis=1) + 0.1) for kernel in kernels]
    traits += [kernel.max(axis=1) for kernel in kernels]
    return Knowledge(kernels, traits, groups)


def sharpened(similarity: Floats, groups: Ints) -> Floats:
    """The squared excess over the typical similarity, on a scale of 0 to 1."""
    kernel = similarity.astype(np.float32)
    kernel[groups[:, None] == groups] = 0
    kernel -= max(kernel.mean(), 0)
    np.maximum(kernel, 0, out=kernel)
    kernel /= kernel.max() or 1
    kernel *= kernel
    return kernel


def shared_words(names: Sequence[str]) -> Floats:
    """The cosine between names' word stems, with rare stems weighing more."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(stem, len(columns)))
        for row, name in enumerate(names)
        for stem in sorted({word[:5] for word in re.findall(r"[^\W\d_]{3,}", name_key(name))})
    ]
    rows, stems = np.array(cells, dtype=int).reshape(-1, 2).T
    weights = np.log((len(names) + 1) / np.bincount(stems))[stems]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    words = sparse.csr_array((weights, (rows, stems)), (len(names), len(columns)), np.float32)
    cosine: Floats = (words @ words.T).toarray()
    return cosine
