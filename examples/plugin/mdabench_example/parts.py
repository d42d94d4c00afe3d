"""A method, a data set, a protocol and a report."""

from dataclasses import replace

import numpy as np

from mdabench.harness import Dataset, DataSource, Fold, Method, Protocol, Range, Report
from mdabench.harness.folds import deal


class NeighbourVote(Method):
    """Each miRNA takes the links of the others, weighted by their GIP similarity."""

    search_space = {"sharpness": Range(0.5, 8.0, log=True)}

    sharpness: float = 2.0

    def predict(self, data):
        weights = data.mirna_similarities["gip"] ** self.sharpness
        np.fill_diagonal(weights, 0)
        return weights @ data.associations / weights.sum(axis=1, keepdims=True)


class Blocks(DataSource):
    """Generated, not real: links are denser within blocks of miRNAs and diseases."""

    blocks: int = 4

    def load(self):
        rows, columns = np.indices((60, 40))
        chance = np.where(rows % self.blocks == columns % self.blocks, 0.6, 0.02)
        linked = np.argwhere(np.random.default_rng(0).random(chance.shape) < chance)
        pairs = [(f"miRNA {row}", f"disease {column}") for row, column in linked]
        return replace(Dataset.from_pairs(pairs), generated=True)


class RareDiseases(Protocol):
    """Holds out a k-th of the links of the diseases that have the median degree or less."""

    def split(self, dataset, folds, groups, rng):
        rows, columns = dataset.ends
        degrees = dataset.degrees[1]
        rare = np.flatnonzero(degrees[columns] <= np.median(degrees))
        # The links of a miRNA's copies to one disease move as one.
        fold_of = deal(groups[rows[rare]] * len(degrees) + columns[rare], folds, rng)
        return [Fold(links=rare[fold_of == fold]) for fold in range(folds)]


class LeaderboardJson(Report):
    """The leaderboard as JSON."""

    def write(self, results, folder):
        results.leaderboard.to_json(folder / "leaderboard.json", orient="records", indent=1)
