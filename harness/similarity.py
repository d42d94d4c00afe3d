"""The two kinds of similarity that a data set may hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.harness.errors import InputError
from mdabench.harness.names import name_key


@dataclass(frozen=True, eq=False)
class Recipe:
    """A similarity computed from links, and so rebuilt from each fold's training links."""

    formula: Literal["gip", "misim", "cosine", "jaccard"]
    basis: str = ""
    """For MISIM, the other side's similarity that it averages."""

    @property
    def origin(self) -> str:
        over = f" over '{self.basis}'" if self.basis else ""
        return f"{self.formula}{over}, rebuilt from each fold's training links"


@dataclass(frozen=True, eq=False)
class Similarity:
    """Fixed, symmetric similarities between named nodes, matched to entities by name.

    With `edges` it is a sparse network: `values` holds one weight for each undirected edge, and
    there may be nodes beyond the association matrix. Without, `values` is a square matrix.
    """

    nodes: tuple[str, ...]
    values: Floats
    edges: Ints | None = None
    """Shape (2, edges): each edge once, with the lower node first."""
    available: Bools | None = None
    """For a square matrix, the pairs whose similarity is known, even if it is 0."""
    leaks: bool = False
    """True if it was computed from links, which marks every run on it as leaking."""
    origin: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        size = len(self.nodes)
        expected = (size, size) if self.edges is None else (self.edges.shape[1],)
        if self.values.shape != expected:
            raise InputError(f"A similarity has shape {self.values.shape}, not {expected}.")
        if not np.isfinite(self.values).all():
            raise InputError("A similarity holds NaN or infinite values.")

    @classmethod
    def network(cls, nodes: Sequence[str], weights: Any, origin: str = "") -> Self:
        """A sparse network from a symmetric matrix, dense or SciPy's; the diagonal is ignored."""
        from scipy import sparse

        upper = sparse.csr_array(sparse.triu(weights, k=1))
        upper.eliminate_zeros()
        entries = upper.tocoo()
        edges = np.array([entries.row, entries.col], dtype=np.int64)
        return cls(tuple(nodes), entries.data.astype(float), edges, origin=origin)

    def adjacency(self) -> Any:
        """A network's symmetric weights over all its nodes, as a SciPy CSR array."""
        from scipy import sparse

        assert self.edges is not None, "only a sparse network has an adjacency matrix"
        size = len(self.nodes)
        upper = sparse.csr_array((self.values, tuple(self.edges)), shape=(size, size))
        return upper + upper.T

    def locate(self, names: Sequence[str]) -> Ints:
        """The node of each name, or -1."""
        node_of: dict[str, int] = {}
        for index, node in enumerate(self.nodes):
            node_of.setdefault(name_key(node), index)
        return np.array([node_of.get(name_key(name), -1) for name in names], dtype=np.int64)

    def block(self, names: Sequence[str]) -> Floats:
        """A new dense matrix for these names, with a unit diagonal and 0 for absent ones."""
        at = self.locate(names)
        block: Floats
        if self.edges is None:
            block = self.values.take(at, axis=0).take(at, axis=1).astype(float, copy=False)
        else:
            block = self.adjacency()[at][:, at].toarray()
        block[at < 0] = 0
        block[:, at < 0] = 0
        np.fill_diagonal(block, 1)
        return block

    def restricted(self, names: Sequence[str]) -> Self:
        """A dense matrix cut to these names, in their order. A network stays whole."""
        if self.edges is not None or self.nodes == tuple(names):
            return self
        available = self.available
        if available is not None:
            at = self.locate(names)
            available = available[np.ix_(at, at)] & np.outer(at >= 0, at >= 0)
        return replace(self, nodes=tuple(names), values=self.block(names), available=available)
