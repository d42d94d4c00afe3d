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
_TAIL = r"s?(?: ?(?:name|id|number|no|index|idx|symbol|term|accession)s?)?(?: ?[12ab])?"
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
        "other": "causality|name|id|index|number|no|source|from|to|node|row|col|column",
    }.items()
}
_RNA_CLASSES = {name.casefold(): name for name in ("lncRNA", "circRNA", "piRNA", "snoRNA", "ncRNA")}
_LOOKALIKES = str.maketrans("\u2010\u2011\u2013\u2212\u2019", "----'", "\u200b\u200e\ufeff\xad")
_CAPTION = re.compile(r"\b(?:names?|ids?|identifiers?|list|table)\b", re.IGNORECASE)
_SUMMARY = re.compile(r"(?:grand |row |col(?:umn)? )?(?:total|sum|count)s?:?", re.IGNORECASE)
_PRINTED = re.compile(r"(?:[\[{]|b)?'(.+)'[\]}]?")
"""A string as MATLAB or Python shows it."""
_RESPELLED = re.compile(r"[a-z]{3,4}[._](?:mir|let)[._]\d[\w.]*(?<![._])", re.IGNORECASE)
"""hsa-mir-21 as R or MATLAB spells it in a header."""
_LONGEST_NAME = 60


def clean_name(cell: str) -> str:
    """Undo what a word processor or a web page does to a name, and what programs do to it."""
    plain = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if printed := _PRINTED.fullmatch(plain):
        plain = printed[1]
    return re.sub("[._]", "-", plain) if _RESPELLED.fullmatch(plain) else " ".join(plain.split())


def loose_key(name: str) -> str:
    """What survives in a header that R or MATLAB has made into variable names."""
    return " ".join(re.findall(r"[^\W_]+|\*", name.casefold()))


def is_mirna(cell: str) -> bool:
    return _MIRNA.fullmatch(clean_name(cell)) is not None


def is_disease(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and _DISEASE.search(cell) is not None


def is_caption(cell: str) -> bool:
    """True for a title or a heading, such as "Table S2. Diseases", rather than an entity."""
    return _CAPTION.search(cell.replace("_", " ")) is not None


def no_entity(name: str) -> str | None:
    """Why something that would pass for one more entity is none."""
    if not loose_key(name):
        return "is no name. Remove it."
    if _SUMMARY.fullmatch(name):
        return "is a summary, not an entity. Remove it."
    if name.count('"') % 2:
        return "has a stray quote, as a line break inside a cell leaves. Mend the cell."
    parts = re.split(r"\s*[;,|/]\s*|\s+", name)
    if len(parts) > 1 and all(map(is_mirna, parts)):
        return "lists several miRNAs. Give each a row of its own."
    return None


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
