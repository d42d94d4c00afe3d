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
        "rlnsf-mda": "mdabench.methods.rlnsf:RlnsfMda",
        "simnetrlmda": "mdabench.methods.simnet:SimNetRlmda",
        "rwrmda": "mdabench.methods.walks:Rwrmda",
        "mhmda": "mdabench.methods.walks:Mhmda",
        "hgimda": "mdabench.methods.hgimda:Hgimda",
        "imcmda": "mdabench.methods.imcmda:Imcmda",
        "rlsmda": "mdabench.methods.rlsmda:Rlsmda",
        "wbsmda": "mdabench.methods.wbsmda:Wbsmda",
        "rknnmda": "mdabench.methods.rknnmda:Rknnmda",
        "mamfgat": "mdabench.methods.mamfgat:Mamfgat",
        "mhxgmda": "mdabench.methods.mhxgmda:Mhxgmda",
        "stack": "mdabench.methods.stack:Stack",
        "program": "mdabench.methods.program:Program",
        "scores": "mdabench.methods.imported:ImportedScores",
    }
