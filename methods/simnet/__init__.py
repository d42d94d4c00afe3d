"""SimNetRLMDA: BMC Bioinformatics, doi:10.1186/s12859-026-06554-5.

Each side is embedded from its similarity network alone; links enter only in the classifier.
"""

from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from mdabench.harness import Inputs, Method, Range, TrainingData
from mdabench.harness.arrays import Arrays, Floats
from mdabench.harness.errors import require_extra
from mdabench.harness.memo import remembered
from mdabench.harness.parameters import Count, NonNegative, Positive
from mdabench.harness.training import Similarities
from mdabench.methods.neural import start_torch
from mdabench.methods.simnet.networks import chosen_names, similarity_network
from mdabench.methods.simnet.settings import Encoding

Rate = Annotated[float, Interval(ge=0, lt=1)]
WalkBias = Annotated[float, Interval(ge=0.1, le=10)]


class SimNetRlmda(Method):
    """SimNetRLMDA: a classifier over graph-attention embeddings of the similarity networks."""

    name = "simnetrlmda"
    citation = (
        "Representation learning from similarity networks improves the prediction of "
        "disease-associated microRNAs. BMC Bioinformatics, doi:10.1186/s12859-026-06554-5."
    )
    fidelity = "Built from the paper; node features are Gaussian, where its code uses ones."
    # Embeddings are prepared before tuning begins, so only the classifier can be tuned.
    search_space = {
        "classifier_rate": Range(1e-4, 1e-2, log=True),
        "penalty": Range(1e-5, 1.0, log=True),
    }

    encoder: Literal["gat", "gcn", "node2vec", "deepwalk", "random"] = "gat"
    disease_encoder: Literal["same", "word2vec"] = "same"
    mirna_similarity: str = "auto"
    disease_similarity: str = "auto"
    neighbours: Count = 5
    width: Count = 512
    epochs: Count = 100
    learning_rate: Positive = 0.01
    heads: Count = 4
    head_width: Count = 64
    dropout: Rate = 0.5
    attention_dropout: Rate = 0.5
    walk_length: Count = 20
    window: Count = 5
    p: WalkBias = 1.0
    q: WalkBias = 0.5
    classifier_rate: Positive = 1e-3
    penalty: NonNegative = 1e-4
    batch: Count = 200
    classifier_epochs: Count = 500
    precision: Literal["auto", "float32"] = "auto"
    device: str = "auto"

    def prepare(self, inputs: Inputs) -> Arrays:
        """Embed each side that needs no links. Its seed does not depend on the other side."""
        seeds = inputs.rng.integers(2**32, size=2).tolist()
        prepared = {}
        for side, seed in zip(("miRNA", "disease"), seeds, strict=True):
            similarities, choice = self._source(side, inputs)
            if side == "disease" and self.disease_encoder == "word2vec":
                texts = [inputs.disease_descriptions.get(name) or name for name in inputs.diseases]
                prepared[side] = self._embed_texts(texts, seed)
            elif set(names := chosen_names(similarities, choice)) <= set(similarities.independent):
                prepared[side] = self._embed(similarities, names, seed, keep=True)
        return prepared

    def predict(self, data: TrainingData) -> Floats:
        mirnas, diseases = (self._embedding(side, data) for side in ("miRNA", "disease"))
        device = start_torch(self.device, data.rng)
        from mdabench.methods.simnet import classifier
        from mdabench.methods.simnet.numerics import Numerics

        numerics = Numerics(device, self.precision, data.rng)
        pairs = classifier.training_pairs(data)
        features = classifier.standardised_sides(mirnas, diseases, pairs, numerics)
        model = classifier.Classifier(mirnas.shape[1], diseases.shape[1], numerics)
        data.notes["classifier epochs"] = model.fit(
            features, pairs, self.classifier_rate, self.penalty, self.batch, self.classifier_epochs
        )
        return model.all_pairs(features)

    def memory(self, mirnas: int, diseases: int) -> float:
        """torch itself, copies of one dense similarity, and the scores."""
        return 5e8 + 32 * max(mirnas, diseases) ** 2 + 16 * mirnas * diseases

    def _source(self, side: str, inputs: Inputs) -> tuple[Similarities, str]:
        if side == "miRNA":
            return inputs.mirna_similarities, self.mirna_similarity
        return inputs.disease_similarities, self.disease_similarity

    def _embedding(self, side: str, data: TrainingData) -> Floats:
        if side in data.prepared:
            return data.prepared[side]
        similarities, choice = self._source(side, data)
        names = chosen_names(similarities, choice)
        if rebuilt := [name for name in names if name not in similarities.independent]:
            data.notes[f"{side} embeddings"] = (
                f"association-dependent: learnt from {'+'.join(rebuilt)} of the training links"
            )
        return self._embed(similarities, names, int(data.rng.integers(2**32)), keep=False)

    def _embed(self, similarities: Similarities, names: list[str], seed: int, keep: bool) -> Floats:
        require_extra("torch", "neural")
        from mdabench.methods.simnet.embedding import embed_nodes

        network, nodes = similarity_network(similarities, names, self.neighbours)
        arguments = network.data, network.indices, network.indptr, Encoding.of(self), seed
        embedded = remembered(embed_nodes, *arguments) if keep else embed_nodes(*arguments)
        return np.asarray(embedded["embedding"][nodes])

    def _embed_texts(self, texts: list[str], seed: int) -> Floats:
        require_extra("gensim", "embeddings")
        from mdabench.methods.simnet.words import embed_texts

        return remembered(embed_texts, texts, self.width, self.epochs, seed)["embedding"]
