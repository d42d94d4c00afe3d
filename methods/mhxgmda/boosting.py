"""Stage 2: XGBoost on the concatenated embeddings of a pair."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import xgboost
from scipy import special

from mdabench.harness.arrays import Bools, Floats, Ints


def fit_trees(
    mirnas: Floats,
    diseases: Floats,
    rows: Ints,
    columns: Ints,
    labels: Floats,
    trees: int,
    depth: int,
    shrinkage: float,
) -> xgboost.Booster:
    """Boost with the logistic loss. Labels are balanced, so the first guess is one half."""
    table = xgboost.QuantileDMatrix(np.hstack([mirnas[rows], diseases[columns]]), labels)
    settings = {"objective": "binary:logistic", "max_depth": depth, "eta": shrinkage}
    return xgboost.train({**settings, "base_score": 0.5}, table, trees)


def score_all_pairs(booster: xgboost.Booster, mirnas: Floats, diseases: Floats) -> Floats:
    """The trees' probability for every pair, without a table of all pairs' features.

    A split tests one side of a pair, so the pairs that reach a leaf are a set of miRNAs times a set
    of diseases, and a tree's output is one matrix product.
    """
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    features = [*mirnas.T.astype(np.float32), *diseases.T.astype(np.float32)]
    everyone = [np.ones(len(side), dtype=bool) for side in (mirnas, diseases)]
    logits = np.zeros((len(mirnas), len(diseases)))
    for tree in model["trees"]:
        values, rows, columns = map(np.array, zip(*_leaves(tree, features, everyone), strict=True))
        logits += (rows.T * values) @ columns.astype(float)
    probabilities: Floats = special.expit(logits)
    return probabilities


def _leaves(
    tree: dict[str, Any], features: list[Floats], reaching: list[Bools], node: int = 0
) -> Iterator[tuple[float, Bools, Bools]]:
    """Each leaf below a node: its value, and the miRNAs and the diseases that reach it."""
    threshold = np.float32(tree["split_conditions"][node])
    if tree["left_children"][node] < 0:
        yield float(threshold), reaching[0], reaching[1]  # A leaf keeps its value there.
        return
    feature = tree["split_indices"][node]
    side, below = 2 * feature // len(features), features[feature] < threshold
    for children, passing in (("left_children", below), ("right_children", ~below)):
        narrowed = reaching.copy()
        narrowed[side] = reaching[side] & passing
        yield from _leaves(tree, features, narrowed, tree[children][node])
