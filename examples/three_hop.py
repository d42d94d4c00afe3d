from mdabench.harness import Method, TrainingData


class ThreeHop(Method):
    """Count miRNA-disease-miRNA-disease paths."""

    power: float = 1.0

    def predict(self, data: TrainingData):
        links = data.associations
        return (links @ links.T @ links) ** self.power
