"""mdabench's own method."""

from mdabench.methods.stack.method import Stack

__all__ = ["Stack"]
