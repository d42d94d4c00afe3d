"""The ablation of Table 6: diseases embedded from their text, without any network."""

import re

import numpy as np
from gensim.models import Word2Vec

from mdabench.harness.arrays import Arrays


def embed_texts(texts: list[str], width: int, epochs: int, seed: int) -> Arrays:
    """The mean of each text's word vectors, which are learnt from these texts alone."""
    sentences = [re.findall(r"\w+", text.casefold()) or [text] for text in texts]
    # One worker, because several make the result depend on their timing.
    words = Word2Vec(
        sentences, vector_size=width, epochs=epochs, min_count=1, seed=seed, workers=1
    ).wv
    return {"embedding": np.array([words[sentence].mean(axis=0) for sentence in sentences])}
