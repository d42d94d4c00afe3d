"""Similarities between the rows of a 0/1 link matrix."""

import numpy as np

from mdabench.harness.arrays import Floats
from mdabench.harness.errors import InputError


def shared_links(links: Floats) -> Floats:
    """How many links each two rows share."""
    single = links.astype(np.float32)  # Counts are exact in single precision, and twice as fast.
    return (single @ single.T).astype(float)


def gip(links: Floats) -> Floats:
    """Gaussian interaction profile kernel (van Laarhoven et al., 2011)."""
    degrees = links.sum(axis=1)
    if not degrees.any():
        raise InputError("The GIP kernel needs at least one link.")
    kernel = shared_links(links)
    kernel *= 2
    kernel -= degrees
    kernel -= degrees[:, None]
    kernel /= degrees.mean()
    np.exp(kernel, out=kernel)
    return kernel


def misim(links: Floats, basis: Floats) -> Floats:
    """Best-match average of the linked entities' similarities (Wang et al., 2010)."""
    from scipy import sparse

    best = np.zeros(links.shape)
    for row, profile in enumerate(links):
        best[row] = basis[np.flatnonzero(profile)].max(axis=0, initial=0)
    matched: Floats = sparse.csr_array(links) @ best.T
    degrees = links.sum(axis=1)
    return _ratio(matched + matched.T, np.add.outer(degrees, degrees))


def cosine(links: Floats) -> Floats:
    norms = np.sqrt(links.sum(axis=1))
    return _ratio(shared_links(links), np.outer(norms, norms))


def jaccard(links: Floats) -> Floats:
    shared = shared_links(links)
    degrees = links.sum(axis=1)
    return _ratio(shared, np.add.outer(degrees, degrees) - shared)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    np.divide(numerator, denominator, out=numerator, where=denominator > 0)
    np.fill_diagonal(numerator, 1)
    return numerator
