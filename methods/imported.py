"""Scores that were made elsewhere, on the folds that `mdabench splits` exported."""

from pathlib import Path

from mdabench.harness import InputError, Method, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.exchange import read_scores, training_fingerprint


class ImportedScores(Method):
    """Reads each fold's scores from FINGERPRINT.csv in a folder."""

    name = "scores"
    fidelity = "Made elsewhere: the harness cannot tell what their maker saw beyond the folds."

    folder: Path

    def predict(self, data: TrainingData) -> Floats:
        path = self.folder / f"{training_fingerprint(data)}.csv"
        if not path.is_file():
            raise InputError(
                f"{self.folder} has no scores for this fold, which would be {path.name}. Name each "
                "file after its fold's fingerprint.txt, and give `run` the same data set, "
                "protocol, folds, repeats, seed, candidates and copies as `splits`."
            )
        return read_scores(path, data)

    def files(self) -> list[Path]:
        if not (found := sorted(self.folder.glob("*.csv"))):
            raise InputError(f"{self.folder} is not a folder of .csv files of scores.")
        return found

    def memory(self, mirnas: int, diseases: int) -> float:
        return super().memory(mirnas, diseases) + 100 * mirnas * diseases  # The file, as text.
