"""Partial decompositions: the low-rank scores (Eq. 14) and the spectral start (Eq. 15)."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from mdabench.harness.arrays import Floats

LARGEST_DENSE = 2500
"""Past this size, Lanczos iteration is quicker than reducing the whole matrix."""


def leading_eigenpairs(
    multiply: Callable[[Floats], Floats], size: int, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The largest eigenvalues, descending, and their vectors, of a symmetric linear map."""
    count = min(count, size)
    if size <= max(LARGEST_DENSE, 4 * count):
        matrix = multiply(np.eye(size, dtype=np.float32))
        # Divide and conquer: the drivers for a subset can fail on the repeated eigenvalues that
        # unlinked entities cause.
        values, vectors = linalg.eigh(matrix, driver="evd", overwrite_a=True)
    else:
        operator = LinearOperator((size, size), multiply, dtype=np.float32)
        start = rng.standard_normal(size, dtype=np.float32)
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=1e-5)
    order = np.argsort(values)[::-1][:count]
    values, vectors = values[order], vectors[:, order]
    # A vector's sign is the solver's whim, and would otherwise reach the starting logits.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    return values, vectors * signs


def spectral_start(transitions: Floats, dimension: int, rng: np.random.Generator) -> Floats:
    """Eq. 15, on the symmetric part of the matrix and with negative eigenvalues clipped."""
    symmetric = (transitions + transitions.T) / 2
    values, vectors = leading_eigenpairs(symmetric.dot, len(symmetric), dimension, rng)
    return vectors * np.sqrt(np.maximum(values, 0))


def svd_factors(
    links: sparse.csr_array, rank: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Two factors whose first r columns multiply to the best rank-r version of the links."""
    if links.shape[0] < links.shape[1]:
        return svd_factors(links.T, rank, rng)[::-1]
    _, right = leading_eigenpairs(
        lambda block: links.T @ (links @ block), links.shape[1], rank, rng
    )
    return links @ right, right


def heterogeneous_score(
    links: sparse.csr_array, mirnas: Floats, diseases: Floats, rank: int, rng: np.random.Generator
) -> Floats:
    """Eq. 14: the upper right block of the truncated SVD of H, which is never formed."""
    split = len(mirnas)

    def product(upper_left: Floats, lower_right: Floats, block: Floats) -> Floats:
        upper, lower = block[:split], block[split:]
        return np.concatenate(
            [upper_left @ upper + links @ lower, links.T @ upper + lower_right @ lower]
        )

    def gram(block: Floats) -> Floats:
        return product(mirnas.T, diseases.T, product(mirnas, diseases, block))

    _, right = leading_eigenpairs(gram, split + len(diseases), rank, rng)
    return product(mirnas, diseases, right)[:split] @ right[split:].T
