"""When two names mean the same entity, or copies of one miRNA."""

import re

_MIRNA = re.compile(
    r"(?P<species>[a-z]{3,4}-)?(?P<kind>mir|let|lin)-?(?P<gene>\d+[a-z]*)"
    r"(?:-\d+)?(?:[-_][35]p)?(?:\.\d)?\*?"
)


def name_key(name: str) -> str:
    """Names with the same key are one entity: case and spacing do not count."""
    return " ".join(name.casefold().split())


def mirna_stem(name: str) -> str:
    """What precursor copies, arms and star forms share: hsa-miR-16-1-3p gives hsa-mir-16.

    The species defaults to human. A name that is no miRNA's is its own stem.
    """
    key = name_key(name)
    parts = _MIRNA.fullmatch(key)
    return f"{parts['species'] or 'hsa-'}{parts['kind']}-{parts['gene']}" if parts else key
