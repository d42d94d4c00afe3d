"""Users' text as LaTeX that prints it, and tables in booktabs' style."""

import re
import unicodedata

from mdabench.harness.tables import number
from mdabench.reports.paper.layout import Cell, Table

_ROWS_ON_A_PAGE = 36
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON)([A-Z]+)")
_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "&%$#_"},
    # After \\ or a rule, a bare bracket or star would be read as an argument.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    # Named, since BibTeX counts even escaped braces.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "±": r"$\pm$",
    "▲": r"$\blacktriangle$",
    "▼": r"$\blacktriangledown$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}


def latex_text(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    parts = re.split(r"(?<=([-,']))(?=\1)", text)[::2]  # Doubled, these would join into one sign.
    return "{}".join("".join(map(_spelled, part)) for part in parts)


def _spelled(sign: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for, so such a one is given by number."""
    if sign in _SPELLINGS:
        return _SPELLINGS[sign]
    accented = sign < "\u0180" and unicodedata.normalize("NFD", sign)[0].isascii()
    if sign.isprintable() and (accented or sign in "ßæÆøØłŁ"):
        return sign
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "") * (sign <= "\u03c9")):
        return f"$\\{greek[1].lower().replace('lamda', 'lambda')}$"
    return f"(U+{ord(sign):04X})"


def latex_table(table: Table) -> str:
    rows = [
        " & ".join([latex_text(method), *map(_cell, cells)]) + r" \\"
        for method, cells in table.rows.items()
    ]
    lines = ["% Needs booktabs, graphicx, amssymb and [T1]{fontenc}."]
    for start in range(0, max(len(rows), 1), _ROWS_ON_A_PAGE):
        caption = f"{table.board.title}, continued." if start else table.caption
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{latex_text(caption)}}}" + rf"\label{{tab:{table.name}}}" * (not start),
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}l{'l' * len(table.headers)}@{{}}}}",
            r"\toprule",
            " & ".join(map(latex_text, ["Method", *table.headers])) + r" \\",
            r"\midrule",
            *rows[start : start + _ROWS_ON_A_PAGE],
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    mean = number(cell.mean).replace("-", "$-$")
    text = rf"\textbf{{{mean}}}" if cell.best else mean
    if number(cell.sd) != "n/a":
        text += rf"\,$\pm$\,{number(cell.sd)}"
    return text + rf"\,{{\scriptsize{latex_text(cell.mark)}}}" * bool(cell.mark)
