"""What a data set holds, and what loading did to it."""

from typing import Any

import numpy as np

from mdabench.harness.data import Side
from mdabench.harness.loading import DatasetLike, find_source, load_dataset
from mdabench.harness.similarity import Similarity
from mdabench.harness.training import Similarities


def inspect(dataset: DatasetLike) -> dict[str, Any]:
    """Counts, similarity coverage, everything dropped or merged, and known leaks."""
    source = find_source(dataset)
    data = load_dataset(source)
    annotated = data.annotated()
    return {
        "dataset": source.label,
        "summary": source.summary(),
        "generated": data.generated,
        "labels": list(data.labels),
        "mirnas": data.shape[0],
        "diseases": data.shape[1],
        "associations": len(data.links),
        "annotated_mirnas": annotated.shape[0],
        "annotated_diseases": annotated.shape[1],
        "mirna_groups": len(np.unique(data.mirnas.groups)),
        "dated": data.dates is not None,
        "counts": {name: int(count) for name, count in data.counts.items()},
        "mirna_similarities": _coverage(data.mirnas),
        "disease_similarities": _coverage(data.diseases),
        "leaks": data.leaks,
        "notes": list(data.notes),
        "fingerprint": data.fingerprint,
        "annotated_links_fingerprint": annotated.links_fingerprint,
        "citation": source.citation,
        "terms": source.terms,
    }


def _coverage(side: Side) -> dict[str, dict[str, Any]]:
    blocks = Similarities(side)
    described: dict[str, dict[str, Any]] = {}
    for name, source in side.similarities.items():
        described[name] = {"origin": source.origin, "rebuilt_per_fold": True}
        if isinstance(source, Similarity):
            described[name] |= {
                "rebuilt_per_fold": False,
                "leaks": source.leaks,
                "covered": int((np.count_nonzero(blocks.build(name), axis=1) > 1).sum()),
                "nodes": len(source.nodes),
                "edges": None if source.edges is None else len(source.values),
            }
    return described
