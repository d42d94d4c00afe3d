"""MHXGMDA: Wen, Liu et al., Scientific Reports, 2024.

A multi-layer heterogeneous graph Transformer learns embeddings, and XGBoost classifies their pairs.
"""

from mdabench.harness import Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.errors import require_extra
from mdabench.harness.parameters import Count, Positive
from mdabench.harness.training import Similarities
from mdabench.methods.integration import integrate
from mdabench.methods.neural import start_torch
from mdabench.methods.neural.full_batch import FullBatchMethod


class Mhxgmda(FullBatchMethod):
    """MHXGMDA: a heterogeneous graph Transformer on the link graph, then XGBoost on its pairs."""

    citation = "Wen, Liu et al. Scientific Reports, 2024."
    fidelity = (
        "Built from a description of the authors' program and tested against it layer by layer; "
        "not compared with that program's output. Graph and GIP hold training links only, and the "
        "last epoch is used."
    )
    search_space = {
        "layers": Range(2, 6),
        "learning_rate": Range(1e-4, 3e-3, log=True),
        "depth": Range(3, 8),
    }

    epochs = 2000
    dropout = 0.5
    weight_decay = 2e-4
    precision = "float32"  # Its products are small, so bfloat16 saves little.
    mirna_similarity: str = "auto"
    disease_similarity: str = "auto"
    layers: Count = 6
    trees: Count = 100
    depth: Count = 6
    shrinkage: Positive = 0.15

    def predict(self, data: TrainingData) -> Floats:
        require_extra("xgboost", "neural")
        device = start_torch(self.device, data.rng)
        import torch

        from mdabench.methods.mhxgmda.boosting import fit_trees, score_all_pairs
        from mdabench.methods.mhxgmda.transformer import PairLoss, Transformer
        from mdabench.methods.neural.supervised import labelled_pairs

        features = (
            node_features(data.mirna_similarities, self.mirna_similarity),
            node_features(data.disease_similarities, self.disease_similarity),
        )
        network = Transformer(features, data.graph_links, self.layers, device)
        pairs = labelled_pairs(data)
        loss = PairLoss(*pairs, data.associations.shape, device)
        self.train(network, lambda drop, dtype: loss(drop(network(dtype))), torch.optim.Adam, data)
        mirnas, diseases = network.embeddings()
        booster = fit_trees(mirnas, diseases, *pairs, self.trees, self.depth, self.shrinkage)
        return score_all_pairs(booster, mirnas, diseases)

    def memory(self, mirnas: int, diseases: int) -> float:
        # The trees' table dominates; this allows for about ten links an entity.
        return super().memory(mirnas, diseases) + 5e8 + 5e4 * self.layers * (mirnas + diseases)


def node_features(similarities: Similarities, choice: str) -> Floats:
    """The mean of GIP and the given similarity."""
    return (integrate(similarities, choice) + similarities["gip"]) / 2
