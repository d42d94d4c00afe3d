"""Acts on the leak audit: a user's similarity is kept, rebuilt for each fold, or refused."""

from collections.abc import Sequence
from dataclasses import replace

from mdabench.datasets.own.settings import SideSettings, SimilarityFile
from mdabench.harness.audit import SUSPECT, Audit, LeakError, audit
from mdabench.harness.data import Dataset
from mdabench.harness.errors import InputError
from mdabench.harness.similarity import Recipe, Similarity

_WAYS_OUT = (
    'Leave a leaking similarity out, or put a recipe in its place, such as {recipe = "misim", '
    'basis = "semantic"}. keep_leak = true keeps it and marks every result as leaking.'
)


def screen(data: Dataset, sides: Sequence[SideSettings]) -> Dataset:
    files = {
        (axis, name): source
        for axis, side in enumerate(sides)
        for name, source in side.similarities.items()
        if not isinstance(source, Recipe)
    }
    audits = {place: audit(data, *place) for place in files}
    kept = [dict(side.similarities) for side in (data.mirnas, data.diseases)]
    notes, refusals = [], []
    for (axis, name), found in audits.items():
        settings, source = files[axis, name], kept[axis][name]
        assert isinstance(source, Similarity)
        # A target table's origin is known, since the similarity is computed here.
        declared = settings.origin.strip() if isinstance(settings, SimilarityFile) else "targets"
        subject = f"The {data.labels[axis]} similarity '{name}' ({settings.path.name})"
        basis = audits.get((1 - axis, found.recipe.basis)) if found.recipe else None
        if basis and basis.recipe:  # MISIM needs a fixed basis, and this one will not stay so.
            found = replace(found, recipe=None)
        problem = _problem(found, bool(declared))
        if problem and isinstance(settings, SimilarityFile) and settings.keep_leak:
            kept[axis][name] = replace(source, leaks=True)
        elif found.recipe:
            kept[axis][name] = found.recipe
            notes.append(f"{subject} {found.evidence}, so it is rebuilt for each fold instead.")
        elif problem:
            kept[axis][name] = replace(source, leaks=True)
            refusals.append(f"{subject} {problem} {_WAYS_OUT}")
        elif found.verdict == "suspect":
            notes.append(f"{subject} is accepted on its origin, {declared}: {found.evidence}.")
        elif found.verdict == "untested":
            notes.append(f"{subject} could not be audited for leaks: {found.evidence}.")
    screened = replace(
        data,
        mirnas=replace(data.mirnas, similarities=kept[0]),
        diseases=replace(data.diseases, similarities=kept[1]),
        notes=(*data.notes, *notes),
    )
    if refusals:
        error = LeakError("\n".join(refusals))
        error.dataset = screened
        raise error
    for side, other in (kept, kept[::-1]):
        for name, one in side.items():
            if isinstance(one, Recipe) and isinstance(other.get(one.basis), Recipe):
                raise InputError(
                    f"'{name}' needs a basis that does not depend on the links, and '{one.basis}' "
                    "was computed from them. Choose another basis."
                )
    return screened


def _problem(found: Audit, declared: bool) -> str | None:
    if found.verdict in ("leaks", "exact"):
        return f"was computed from the links under test: {found.evidence}."
    if found.verdict == "suspect" and not declared:
        return (
            f"may have been computed from the links under test: {found.evidence}, where "
            f"independent similarities stay below {SUSPECT}. If it was not, say how it was made "
            'with origin = "...", which is recorded.'
        )
    return None
