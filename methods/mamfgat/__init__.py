"""MAMFGAT: Jin et al., Computers in Biology and Medicine, 2024.

"Predicting miRNA-disease association via graph attention learning and multiplex adaptive modality
fusion".
"""

from functools import partial

from mdabench.harness import Range, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.parameters import Count
from mdabench.methods.integration import IntegratingMethod
from mdabench.methods.neural import start_torch
from mdabench.methods.neural.full_batch import FullBatchMethod


class Mamfgat(FullBatchMethod, IntegratingMethod):
    """MAMFGAT: graph attention on the similarity graphs and the link graph, fused and decoded."""

    citation = "Jin et al. Computers in Biology and Medicine, 2024."
    fidelity = (
        "Built from a description of the authors' program and tested against it layer by layer; "
        "not compared with that program's output. Graphs and GIP hold training links only."
    )
    search_space = {
        "neighbours": Range(5, 40),
        "dropout": Range(0.0, 0.5),
        "learning_rate": Range(1e-4, 3e-3, log=True),
    }

    epochs = 300
    dropout = 0.2
    weight_decay = 1e-3
    neighbours: Count = 21

    def predict(self, data: TrainingData) -> Floats:
        device = start_torch(self.device, data.rng)
        import torch

        from mdabench.methods.mamfgat.network import Network
        from mdabench.methods.neural.supervised import labelled_pairs

        network = Network(self.similarities(data), data.graph_links, self.neighbours, device)
        rows, columns, labels = (
            torch.as_tensor(one, device=device) for one in labelled_pairs(data)
        )
        self.train(network, partial(network.loss, rows, columns, labels), torch.optim.AdamW, data)
        return network.scores()

    def memory(self, mirnas: int, diseases: int) -> float:
        return super().memory(mirnas, diseases) + 5e8 + 1.5e5 * (mirnas + diseases)
