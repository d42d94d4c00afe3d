"""Why a pair is plausible, whatever the method: similar entities' links, and shared genes."""

from typing import NamedTuple

import numpy as np

from mdabench.harness.arrays import Floats, generator
from mdabench.harness.data import Dataset
from mdabench.harness.knowledge import Knowledge
from mdabench.harness.training import Similarities, TrainingData

MOST_NEIGHBOURS = 3


class Neighbour(NamedTuple):
    name: str
    similarity: float
    kind: str
    """The name of the data set's similarity that gave the value."""


class Support:
    def __init__(self, dataset: Dataset, knowledge: Knowledge) -> None:
        data = TrainingData(dataset.matrix(), dataset.mirnas, dataset.diseases, generator())
        self._names = data.mirnas, data.diseases
        self._mirnas = _Neighbours(data.mirna_similarities, data.mirnas, data.associations.T)
        self._diseases = _Neighbours(data.disease_similarities, data.diseases, data.associations)
        self._targets, disease_genes = knowledge.genes(*self._names)
        self._disease_genes = {name: set(genes) for name, genes in disease_genes.items()}

    def similar_mirnas(self, row: int, column: int) -> list[Neighbour]:
        """The miRNAs most like this one that are linked to the disease."""
        return self._mirnas.nearest(row, column)

    def similar_diseases(self, row: int, column: int) -> list[Neighbour]:
        return self._diseases.nearest(column, row)

    def shared_genes(self, row: int, column: int) -> list[str]:
        genes = self._disease_genes.get(self._names[1][column], set())
        return sorted(
            genes.intersection(self._targets.get(self._names[0][row], ()) if genes else ())
        )


class _Neighbours:
    def __init__(self, similarities: Similarities, names: tuple[str, ...], links: Floats) -> None:
        """`links` has a row for each entity of the other side."""
        self._similarities, self._names = similarities, names
        self._linked = [np.flatnonzero(row) for row in links]
        # A similarity made from links says nothing of an entity without any.
        self._kinds = similarities.independent or list(similarities)

    def nearest(self, entity: int, partner: int) -> list[Neighbour]:
        """By the first of the data set's similarities that relates the entity to a linked one."""
        linked = self._linked[partner]
        for kind in self._kinds if len(linked) else ():
            alike, found = self._similarities[kind][entity].take(linked), []
            for _ in range(MOST_NEIGHBOURS):  # Quicker than sorting them all.
                if (similarity := alike.item(best := alike.argmax())) > 0:
                    found.append(Neighbour(self._names[linked.item(best)], similarity, kind))
                    alike[best] = 0
            if found:
                return found
        return []
