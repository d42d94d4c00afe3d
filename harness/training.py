"""What a method receives. Nothing here refers back to the data set or its held-out links."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mdabench.harness import recipes
from mdabench.harness.arrays import Arrays, Bools, Floats, Ints, read_only
from mdabench.harness.data import Side
from mdabench.harness.errors import unknown
from mdabench.harness.similarity import Recipe, Similarity


class Network(NamedTuple):
    """A sparse network with all its nodes, including those beyond the association matrix."""

    weights: Any
    """A symmetric SciPy CSR array with an empty diagonal."""
    entity_nodes: Ints
    """The node of each entity of the matrix, or -1."""
    nodes: tuple[str, ...]


class Similarities(Mapping[str, Floats]):
    """One side's similarities by name, in the data set's order of preference.

    Each is a read-only square matrix with a unit diagonal, built on first use. Every fit has its
    own, so no method can alter what another sees.
    """

    def __init__(self, side: Side, rebuild: Callable[[Recipe], Floats] | None = None) -> None:
        self._names = side.names
        self._rebuild = rebuild
        self._built: dict[str, Floats] = {}
        self._sources = {
            name: source
            for name, source in side.similarities.items()
            if rebuild or isinstance(source, Similarity)
        }

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __getitem__(self, name: str) -> Floats:
        if name not in self._built:
            self._built[name] = read_only(self.build(name))
        return self._built[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def _source(self, name: str) -> Similarity | Recipe:
        if name not in self._sources:
            raise unknown("similarity", name, self._sources)
        return self._sources[name]

    def build(self, name: str) -> Floats:
        """A writable matrix that is not kept, which saves memory on large data."""
        source = self._source(name)
        if isinstance(source, Similarity):
            return source.block(self._names)
        assert self._rebuild is not None
        return self._rebuild(source)

    @property
    def built(self) -> list[str]:
        """The names of those that have been used so far."""
        return list(self._built)

    @property
    def independent(self) -> list[str]:
        """The names of those that are not rebuilt from the training links."""
        return [name for name, source in self._sources.items() if isinstance(source, Similarity)]

    def network(self, name: str) -> Network | None:
        """The whole network, or None where the similarity is a dense matrix."""
        source = self._source(name)
        if isinstance(source, Recipe) or source.edges is None:
            return None
        return Network(source.adjacency(), source.locate(self._names), source.nodes)

    def available(self, name: str) -> Bools:
        """Where the similarity is known, which is not the same as above zero.

        Unless the data set says, that is between entities that are each similar to some other.
        """
        source = self._source(name)
        if isinstance(source, Similarity) and source.available is not None:
            known = source.available.copy()
        else:
            covered = np.count_nonzero(self[name], axis=1) > 1
            known = covered[:, None] & covered
        np.fill_diagonal(known, True)
        return known


class Inputs:
    """The association-independent inputs: all that `Method.prepare` sees."""

    def __init__(self, mirnas: Side, diseases: Side, rng: np.random.Generator) -> None:
        self.mirnas = mirnas.names
        self.diseases = diseases.names
        self.mirna_similarities = Similarities(mirnas)
        self.disease_similarities = Similarities(diseases)
        self.mirna_groups = read_only(mirnas.groups.copy())
        self.disease_descriptions = dict(diseases.descriptions)
        self.rng = rng


class TrainingData(Inputs):
    """One fold's training links, and everything else a method may use."""

    def __init__(
        self,
        associations: Floats,
        mirnas: Side,
        diseases: Side,
        rng: np.random.Generator,
        *,
        observed: tuple[Bools, Bools] | None = None,
        prepared: Arrays | None = None,
        exposed: Floats | None = None,
    ) -> None:
        super().__init__(mirnas, diseases, rng)
        self._sides = mirnas, diseases
        self.associations = read_only(np.array(associations, dtype=float, order="C"))
        """0/1, miRNAs x diseases."""
        self.graph_links = self.associations if exposed is None else read_only(exposed)
        """The same matrix, except in a run marked as leaking, where it has the test links too."""
        rows, columns = observed or [np.ones(size, dtype=bool) for size in associations.shape]
        self.observed_mirnas = read_only(rows.copy())
        """False for a held-out miRNA, whose row is unobserved rather than negative."""
        self.observed_diseases = read_only(columns.copy())
        self.prepared: Arrays = deepcopy(prepared or {})
        """What the method's `prepare` returned."""
        self.notes: dict[str, float | str] = {}
        """Anything put here is recorded and reported with the results."""
        self.mirna_similarities = Similarities(mirnas, _Rebuilder(self.graph_links, diseases))
        self.disease_similarities = Similarities(diseases, _Rebuilder(self.graph_links.T, mirnas))

    @cached_property
    def _unknown_pairs(self) -> Ints:
        observed = self.observed_mirnas[:, None] & self.observed_diseases
        return np.flatnonzero(observed & (self.associations == 0))

    def sample_negatives(self, count: int, *, replace: bool = False) -> tuple[Ints, Ints]:
        """Rows and columns of unlinked pairs of observed entities; distinct while they last.

        Held-out links are among them, since leaving those out would reveal them.
        """
        pool = self._unknown_pairs
        chosen = self.rng.choice(pool, count, replace=replace or count > len(pool))
        return np.divmod(chosen, len(self.diseases))

    def with_associations(self, associations: Floats) -> "TrainingData":
        """The same inputs around fewer links, recipes rebuilt: for a method's inner splits."""
        observed = self.observed_mirnas, self.observed_diseases
        return TrainingData(
            associations, *self._sides, self.rng, observed=observed, prepared=self.prepared
        )


@dataclass(frozen=True)
class _Rebuilder:
    links: Floats
    other: Side

    def __call__(self, recipe: Recipe) -> Floats:
        if recipe.formula == "misim":
            return recipes.misim(self.links, Similarities(self.other).build(recipe.basis))
        formulas = {"gip": recipes.gip, "cosine": recipes.cosine, "jaccard": recipes.jaccard}
        return formulas[recipe.formula](self.links)
