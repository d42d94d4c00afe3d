"""The parameters on which an embedding depends, and under which it is stored."""

from dataclasses import dataclass, fields, replace
from typing import Self


@dataclass(frozen=True)
class Encoding:
    encoder: str
    width: int
    epochs: int
    learning_rate: float
    heads: int
    head_width: int
    dropout: float
    attention_dropout: float
    walk_length: int
    window: int
    p: float
    q: float
    precision: str
    device: str

    @classmethod
    def of(cls, method: object) -> Self:
        """The random encoder is the attention network before its first epoch."""
        chosen = cls(**{field.name: getattr(method, field.name) for field in fields(cls)})
        return replace(chosen, encoder="gat", epochs=0) if chosen.encoder == "random" else chosen
