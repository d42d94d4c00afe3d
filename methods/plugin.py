"""Registers the built-in methods, exactly as another package would."""

from mdabench.harness.registry import Offer, hookimpl


@hookimpl
def mdabench_methods() -> Offer:
    return {
        "degree": "mdabench.methods.controls:Degree",
        "random": "mdabench.methods.controls:Random",
        "katz": "mdabench.methods.katz:Katz",
        "rwrh": "mdabench.methods.walks:Rwrh",
        "grnmf": "mdabench.methods.grnmf:Grnmf",
    }
