"""The stacker: small neural networks that correct the degree model's log-odds."""

import numpy as np
from scipy.special import expit

from mdabench.harness.arrays import Bools, Floats

_BATCH = 512
_RATE = 0.01
_LEAST_BATCHES = 10


class Committee:
    """The mean of networks with one hidden layer, trained side by side on the same batches."""

    def __init__(self, inputs: int, members: int, width: int, rng: np.random.Generator) -> None:
        self._members = members
        self._mean, self._scale = np.zeros(inputs, np.float32), np.ones(inputs, np.float32)
        first = rng.standard_normal((inputs, members * width), np.float32) / (2 * inputs) ** 0.5
        self.weights = [
            first,
            np.zeros(members * width, np.float32),
            np.zeros((members, width), np.float32),
            np.zeros((inputs, members), np.float32),
            np.zeros(members, np.float32),
        ]

    def __call__(self, features: Floats) -> Floats:
        corrections: Floats = self._forward(self._standardised(features))[1].mean(axis=1)
        return corrections

    def fit(
        self,
        features: Floats,
        offsets: Floats,
        labels: Bools,
        epochs: int,
        penalty: float,
        rng: np.random.Generator,
    ) -> None:
        """Adam on the logistic loss, with a rate that falls to zero."""
        self._mean, spread = features.mean(axis=0), features.std(axis=0)
        self._scale = (spread > 1e-3) / np.maximum(spread, 1e-3)
        features = self._standardised(features)
        count = min(max(len(labels) // _BATCH, _LEAST_BATCHES), len(labels))
        orders = (rng.permutation(len(labels)) for _ in range(epochs))
        batches = [batch for order in orders for batch in np.array_split(order, count)]
        moments = [np.zeros((2, *weight.shape), np.float32) for weight in self.weights]
        for step, batch in enumerate(batches, 1):
            unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            rate = _RATE * (1 - (step - 1) / len(batches)) * unbiased
            gradients = self.gradients(features[batch], offsets[batch], labels[batch])
            for weight, gradient, moment in zip(self.weights, gradients, moments, strict=True):
                if weight.ndim > 1:
                    gradient += penalty / len(labels) * weight
                moment[0] += 0.1 * (gradient - moment[0])
                moment[1] += 0.01 * (gradient * gradient - moment[1])
                weight -= rate * moment[0] / (np.sqrt(moment[1]) + 1e-7)

    def gradients(self, features: Floats, offsets: Floats, labels: Bools) -> list[Floats]:
        """Of the members' summed mean losses, in the order of `weights`."""
        hidden, corrections = self._forward(features)
        errors = (expit(corrections + offsets[:, None]) - labels[:, None]) / len(labels)
        back = errors[:, :, None] * self.weights[2]
        back *= hidden > 0
        back = back.reshape(len(labels), -1)
        return [
            features.T @ back,
            back.sum(axis=0),
            np.einsum("nm,nmw->mw", errors, hidden),
            features.T @ errors,
            errors.sum(axis=0),
        ]

    def _standardised(self, features: Floats) -> Floats:
        return np.clip((features - self._mean) * self._scale, -6, 6)

    def _forward(self, features: Floats) -> tuple[Floats, Floats]:
        first, bias, second, direct, intercept = self.weights
        hidden = features @ first
        hidden += bias
        hidden = np.maximum(hidden, 0, out=hidden).reshape(len(features), self._members, -1)
        return hidden, np.einsum("nmw,mw->nm", hidden, second) + features @ direct + intercept
