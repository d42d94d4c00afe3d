"""The protocol paragraph, its references, and a document that shows the paper's parts."""

from pathlib import Path

from mdabench.harness import Report, Results
from mdabench.harness.tables import markdown_text
from mdabench.reports.paper.bibliography import Bibliography
from mdabench.reports.paper.latex import latex_text
from mdabench.reports.paper.layout import paper_tables
from mdabench.reports.paper.protocol import paragraph

_PREAMBLE = r"""% Compile in this folder: pdflatex preview; bibtex preview; pdflatex preview, twice.
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amssymb,booktabs,graphicx}
\usepackage[a4paper,margin=2cm]{geometry}
\begin{document}
\section*{Protocol}
{\sloppy\input{protocol}\par}
\bibliographystyle{unsrt}
\bibliography{references}"""


class PaperText(Report):
    """The exact protocol in words, and BibTeX for the methods and data, under paper/."""

    every_run = False

    def write(self, results: Results, folder: Path) -> None:
        bibliography = Bibliography()
        phrases = paragraph(results, bibliography)
        markdown = latex = ""
        for text, key in phrases:
            before, after = " " * text.startswith(" "), " " * text.endswith(" ")
            markdown += before + markdown_text(text) + after + f" [@{key}]" * bool(key)
            latex += before + latex_text(text) + after + rf"~\cite{{{key}}}" * bool(key)
        tables = [rf"\clearpage\input{{tables/{table.name}}}" for table in paper_tables(results)]
        files = {
            "protocol.md": markdown,
            "protocol.tex": latex,
            "references.bib": str(bibliography),
            "preview.tex": "\n".join([_PREAMBLE, *tables, r"\end{document}"]),
        }
        (folder / "paper").mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / "paper" / name).write_text(text.strip() + "\n", encoding="utf-8")
