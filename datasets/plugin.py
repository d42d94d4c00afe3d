"""Registers the built-in data sets, exactly as another package would."""

from mdabench.harness.registry import Offer, hookimpl


@hookimpl
def mdabench_datasets() -> Offer:
    return {
        "synthetic": "mdabench.datasets.synthetic:Synthetic",
        "hmdd-v1.0": "mdabench.datasets.hmdd:HmddV1",
        "hmdd-v2.0": "mdabench.datasets.hmdd:HmddV2",
        "hmdd-v2.0-550": "mdabench.datasets.hmdd:HmddV2With550",
        "hmdd-v3.2": "mdabench.datasets.hmdd:HmddV3",
        "hmdd-v3.2-full": "mdabench.datasets.hmdd_tables:HmddV3Full",
        "hmdd-v4.0": "mdabench.datasets.hmdd_tables:HmddV4",
        "hmdd-omim": "mdabench.datasets.omim:HmddOmim",
        "file": "mdabench.datasets.own:OwnData",
    }


@hookimpl
def mdabench_evidence() -> Offer:
    return {
        "mir2disease": "mdabench.datasets.evidence:Mir2Disease",
        "dbdemc": "mdabench.datasets.evidence:DbDemc",
    }


@hookimpl
def mdabench_annotations() -> Offer:
    return {"human": "mdabench.datasets.annotation:Human"}
