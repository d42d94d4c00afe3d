"""Protocols: a data set in, folds out."""
