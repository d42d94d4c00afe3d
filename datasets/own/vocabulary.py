"""What a name or a heading says about its column."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_MIRNA = re.compile(
    r"(?:[a-z]{3,5}\d?[-_.])?(?:(?:mi(?:cro)?r(?:na)?|let)[-_.]?\d|mir-(?!id\b|name)\w|lin-4)\S*"
    r"|mi(?:mat)?\d{7}",
    re.IGNORECASE,
)
_DISEASE = re.compile(
    r"cancer|neoplas|tumou?r|oma\b|disease|syndrome|disorder|itis\b|[eo]sis\b|emia\b|pathy\b"
    r"|^(?:mesh:)?[cd]\d{6,9}$|^(?:doid|o?mim|mondo)[:_]?\d+$",
    re.IGNORECASE,
)
_TAIL = r"s?(?: ?(?:name|id|number|no|index|idx|symbol|term|type|accession)s?)?(?: ?[12ab])?"
_HEADINGS = {
    role: re.compile(f"(?:{words}){_TAIL}")
    for role, words in {
        "mirna": r"(?:pre |mature )?(?:mir|(?:mi|micro|lnc|circ|pi|sno|nc)? ?rna)",
        "disease": "disease|phenotype|disorder|condition|cancer (?:type|name)",
        "label": "label|link|linked|association|associated|interaction|class|y|known",
        "weight": "weight|score|similarity|sim|value",
        "pmid": "pmid|pubmed",
        "date": "(?:publication )?(?:date|year)",
        "gene": "(?:target )?gene|target",
        "other": "name|id|index|number|no|source|from|to|node|row|col|column",
    }.items()
}
_RNA_CLASSES = {name.casefold(): name for name in ("lncRNA", "circRNA", "piRNA", "snoRNA", "ncRNA")}
_LOOKALIKES = str.maketrans("\u2010\u2011\u2013\u2212\u2019", "----'", "\u200b\u200e\ufeff\xad")
_LONGEST_NAME = 60


def clean_name(cell: str) -> str:
    """Undo what a word processor or a web page does to a name."""
    plain = cell if cell.isascii() else unicodedata.normalize("NFC", cell).translate(_LOOKALIKES)
    return " ".join(plain.split())


def is_mirna(cell: str) -> bool:
    return _MIRNA.fullmatch(clean_name(cell)) is not None


def is_disease(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and _DISEASE.search(cell) is not None


def heading_role(cell: str) -> str | None:
    """What a column with this heading holds."""
    words = " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"\(.*\)", "", cell).casefold()))
    if is_mirna(cell) and not re.fullmatch(r"\D+[a-zA-Z_][12]", cell):  # miRNA1 heads a column.
        return None
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(words)), None)


def rna_class(heading: str) -> str | None:
    return next((name for key, name in _RNA_CLASSES.items() if key in heading.casefold()), None)


def share(test: Callable[[str], bool], cells: Sequence[str]) -> float:
    """Among up to 400 of the cells that are filled, spread over all of them."""
    sample = [cell for cell in cells[:: len(cells) // 400 + 1] if cell]
    return sum(map(test, sample)) / max(len(sample), 1)
