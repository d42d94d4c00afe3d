"""A user's own files as a data set."""

from mdabench.datasets.own.source import OwnData

__all__ = ["OwnData"]
