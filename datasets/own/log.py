"""What reading dropped, merged or inferred, for `inspect` and the run's record."""

from collections import Counter
from dataclasses import dataclass, field

from mdabench.harness.cells import Table


@dataclass
class Log:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def count(self, table: Table, what: str, number: int) -> None:
        if number:
            self.counts[f"{table.path.name}: {what}"] += int(number)

    def note(self, table: Table, what: str) -> None:
        self.notes.append(f"{table.path.name}: {what}.")
