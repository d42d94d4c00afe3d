"""Registers the built-in protocols, exactly as another package would."""

from mdabench.harness.registry import Offer, hookimpl


@hookimpl
def mdabench_protocols() -> Offer:
    return {
        "pair-wise": "mdabench.protocols.cross_validation:PairWise",
        "disease-wise": "mdabench.protocols.cross_validation:DiseaseWise",
        "mirna-wise": "mdabench.protocols.cross_validation:MirnaWise",
        "both-cold": "mdabench.protocols.cross_validation:BothCold",
        "temporal": "mdabench.protocols.temporal:Temporal",
    }
