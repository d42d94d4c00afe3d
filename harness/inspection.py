"""What a data set holds, and what loading did to it."""

from typing import Any

import numpy as np

from mdabench.harness.audit import LeakError, audit
from mdabench.harness.data import Dataset
from mdabench.harness.loading import DatasetLike, find_source, load_dataset
from mdabench.harness.similarity import Similarity
from mdabench.harness.training import Similarities


def inspect(dataset: DatasetLike) -> dict[str, Any]:
    """Counts, similarity coverage, everything dropped or merged, and the leak audit.

    A data set that a run would refuse for a leak is still described, with the reason in `refused`.
    """
    source = find_source(dataset)
    try:
        data, refused = load_dataset(source), None
    except LeakError as error:
        data, refused = error.dataset, str(error)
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
        "mirna_similarities": _similarities(data, 0),
        "disease_similarities": _similarities(data, 1),
        "leaks": data.leaks,
        "refused": refused,
        "notes": list(data.notes),
        "fingerprint": data.fingerprint,
        "annotated_links_fingerprint": annotated.links_fingerprint,
        "citation": source.citation,
        "terms": source.terms,
    }


def _similarities(data: Dataset, axis: int) -> dict[str, dict[str, Any]]:
    side = (data.mirnas, data.diseases)[axis]
    blocks = Similarities(side)
    described: dict[str, dict[str, Any]] = {}
    for name, source in side.similarities.items():
        described[name] = {"origin": source.origin, "rebuilt_per_fold": True}
        if isinstance(source, Similarity):
            found = audit(data, axis, name)
            described[name] |= {
                "rebuilt_per_fold": False,
                "leaks": source.leaks,
                "covered": int((np.count_nonzero(blocks.build(name), axis=1) > 1).sum()),
                "nodes": len(source.nodes),
                "edges": None if source.edges is None else len(source.values),
                "audit": {
                    "verdict": found.verdict,
                    "evidence": found.evidence,
                    "statistic": found.statistic,
                    "correlations": found.correlations,
                    "entities": found.entities,
                    "copied_rows": found.copied_rows,
                },
            }
    return described
