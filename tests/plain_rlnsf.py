"""RLNSF-MDA's training the plain way: an embedding look-up for each pair, and autograd."""

import torch
from torch.nn import functional


class PlainFactorisation:
    def __init__(self, starts, neighbours, ranking_weight, graph_weight, dtype=torch.float32):
        self.factors = [torch.tensor(one, dtype=dtype, requires_grad=True) for one in starts]
        self.biases = [torch.zeros(len(one), dtype=dtype, requires_grad=True) for one in starts]
        self.graphs = [
            (torch.tensor(one.nodes), torch.tensor(one.weights, dtype=dtype)) for one in neighbours
        ]
        self.ranking_weight, self.graph_weight = ranking_weight, graph_weight

    def logits(self, rows, columns):
        """Eq. 16."""
        rows, columns = torch.as_tensor(rows), torch.as_tensor(columns)
        mirnas, diseases = map(functional.embedding, (rows, columns), self.factors)
        return (mirnas * diseases).sum(-1) + self.biases[0][rows] + self.biases[1][columns]

    def loss(self, batch):
        """Eqs. 17 to 20, without the last term of Eq. 20."""
        logits = self.logits(batch.rows, batch.columns)
        labelled, rivals = logits[: batch.labelled_count], logits[batch.labelled_count :]
        labels = (torch.arange(len(labelled)) < batch.link_count).to(logits.dtype)
        loss = functional.binary_cross_entropy_with_logits(labelled, labels)
        if len(rivals):
            links = logits[torch.arange(len(rivals)) % batch.link_count]
            loss = loss - self.ranking_weight * functional.logsigmoid(links - rivals).mean()
        for factor, (nodes, weights) in zip(self.factors, self.graphs, strict=True):
            distances = (factor[:, None] - functional.embedding(nodes, factor)).square().sum(-1)
            loss = loss + self.graph_weight * (weights * distances).mean()
        return loss

    def train(self, steps, learning_rate, weight_decay):
        parameters = self.factors + self.biases
        optimiser = torch.optim.AdamW(parameters, learning_rate, weight_decay=weight_decay)
        for batch in steps:
            optimiser.zero_grad()
            self.loss(batch).backward()
            optimiser.step()
