from mdabench.harness import Method, TrainingData


class ThreeHop(Method):
    """Count miRNA-disease-miRNA-disease paths; damping discounts those through popular miRNAs."""

    damping: float = 0.0

    def predict(self, data: TrainingData):
        links = data.associations
        popularity = links.sum(axis=1, keepdims=True).clip(min=1)
        return links @ links.T @ (links / popularity**self.damping)
