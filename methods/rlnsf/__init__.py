"""RLNSF-MDA: reliability-guided graph-regularized matrix factorization for immune-related
miRNA-disease association prediction. Equation numbers in this package are that paper's."""

from mdabench.methods.rlnsf.method import RlnsfMda

__all__ = ["RlnsfMda"]
