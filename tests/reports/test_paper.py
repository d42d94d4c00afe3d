"""A paper's tables, figures and text."""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from mdabench.harness import Results
from mdabench.harness.registry import registry
from mdabench.harness.spreadsheet import read_csv
from mdabench.reports.naming import stems
from mdabench.reports.paper import bibliography
from mdabench.reports.paper.figures import PaperFigures
from mdabench.reports.paper.tables import PaperTables
from mdabench.reports.paper.text import PaperText
from mdabench.reports.ranks import boards_by_protocol, mean_ranks, range_quantile
from support import program

KEYS = ["dataset", "protocol", "negatives", "metric", "method"]


@pytest.fixture(scope="module")
def paper(stored_run, tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("report"), Results.load(stored_run)
    PaperTables().write(results, folder)
    PaperText().write(results, folder)
    return folder / "paper"


@pytest.fixture(scope="module")
def summary(stored_run):
    metrics = read_csv(stored_run / "metrics.csv", {"value": float})
    metrics["dataset"] += " (generated data)"
    return metrics.groupby(KEYS)["value"].agg(["mean", "std"])


def test_the_latex_compiles_and_prints_the_names(paper):
    latex = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "preview"]
    for command in (latex, [program("bibtex"), "preview"], latex, latex):
        done = subprocess.run(command, cwd=paper, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout
    assert b"undefined" not in done.stdout
    printed = subprocess.check_output([program("pdftotext"), "-raw", paper / "preview.pdf", "-"])
    printed = "".join(printed.decode(errors="replace").split())
    for words in ("a_b&5%<script>alert(1)</script>", "=SUM(A1)$x$#1", r"[_]\input{x}~^|β--"):
        assert printed.count(words) >= 8
    assert "(U+6F22)" in printed
    assert "{unbalanced.100%" in printed


def test_the_csv_holds_the_mean_and_sd_of_every_measure(paper, summary):
    table = read_csv(paper / "tables.csv", {})
    assert set(table.query("failure != ''")["method"]) == {"broken"}
    table = table.query("failure == ''").set_index(KEYS).sort_index()
    assert table.index.equals(summary.index)
    np.testing.assert_allclose(table[["mean", "sd"]].astype(float), summary, atol=1e-12)
    assert not pd.read_csv(paper / "tables.csv")["method"].str.startswith("=").any()


def test_the_workbook_has_numbers_the_best_in_bold_and_no_formula(paper, summary, awkward_names):
    book = openpyxl.load_workbook(paper / "tables.xlsx")
    assert len(book.worksheets) == 8
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)
    rows = list(book.worksheets[0].iter_rows(min_row=3))
    assert {row[0].value for row in rows} == {"degree", *awkward_names}
    expected = summary.loc["set_1 </script> (generated data)", "pair-wise", "all", "auc"]
    for row in rows:
        assert [row[4].value, row[5].value] == pytest.approx(expected.loc[row[0].value].tolist())
        assert bool(row[4].font.b) == (row[0].value == expected["mean"].idxmax())


def test_every_table_says_what_is_generated_leaking_or_failed(paper):
    sheets = [sheet["A1"].value for sheet in openpyxl.load_workbook(paper / "tables.xlsx")]
    latex = [path.read_text("utf-8") for path in (paper / "tables").iterdir()]
    markdown = (paper / "tables.md").read_text("utf-8").split("\n## ")[1:]
    for tables in (sheets, latex, markdown):
        assert all("generated data" in one and "FAILED broken" in one for one in tables)
        assert sum("inflated" in one for one in tables) == 4 == len(tables) / 2
    assert "<script>" not in "".join(markdown)


def test_latex_and_markdown_mark_the_best_and_the_significant(paper, stored_run):
    board = Results.load(stored_run).boards[0]
    best = f"{board.mean(board.ranking[0], board.ranked_by):.3f}"
    worse = sum(board.verdict("__proto__", one) == "worse" for one in board.measures)
    latex = (paper / "tables" / "set-1-script-pair-wise_headline.tex").read_text("utf-8")
    markdown = (paper / "tables.md").read_text("utf-8")
    assert rf"\textbf{{{best}}}" in latex
    assert f"**{best}**" in markdown
    for text, mark in ((latex, "triangledown"), (markdown, "▼")):
        assert re.search(r"\\_\\_proto\\_\\_ .*", text)[0].count(mark) == worse > 0


def test_the_paragraph_states_the_protocol_and_cites_what_it_used(paper):
    text = (paper / "protocol.md").read_text("utf-8")
    for words in (
        "600 links",
        "k = 10 folds, seed 0",
        "held out together",
        "LEAKS",
        "broken failed",
    ):
        assert words in text
    assert "were rebuilt from" not in text
    entries = re.findall(r"^@\w+\{(.+),", (paper / "references.bib").read_text("utf-8"), re.M)
    assert sorted(entries) == sorted(re.findall(r"\[@(.+?)\]", text))
    assert {"qu2018katzmda", "mdabench-noise"} < set(entries)


def test_shipped_references_agree_with_the_plugins_own_citations():
    shipped = Path(bibliography.__file__).with_name("references.bib").read_text("utf-8")
    for name, key in bibliography._KEYS.items():
        kind = "datasets" if name.startswith("hmdd") else "methods"
        citation = registry().load(kind, name).citation
        cited = bibliography.Bibliography()
        assert cited.cite(kind, {"name": name, "citation": citation}) == key
        assert str(cited).strip() in shipped
        assert all(year in citation for year in re.findall(r"year = \{(\d+)", str(cited)))
    namesake = {"name": "katz", "citation": "Someone else, 2025."}
    assert bibliography.Bibliography().cite("methods", namesake) == "mdabench-katz"


@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_come_in_three_formats_with_names_as_text(stored_run, awkward_names, tmp_path):
    results = Results.load(stored_run)
    results.record["boards"] = results.record["boards"][2:3]
    PaperFigures().write(results, tmp_path)
    for kind in ("curves", "folds", "ranking"):
        path = tmp_path / "figures" / f"open-leaking-pair-wise_{kind}"
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        words = "".join(ElementTree.parse(path.with_suffix(".svg")).getroot().itertext())
        assert "(LEAKING) (generated data)" in words
        assert kind == "folds" or all(name in words for name in awkward_names)


def test_ranks_agree_with_scipy(three_datasets):
    (boards,) = boards_by_protocol(three_datasets).values()
    ranks = mean_ranks(boards, boards[0].ranked_by)
    means = three_datasets.leaderboard.pivot(index="dataset", columns="method", values="AUPR")
    expected = means.rank(axis=1, ascending=False).mean()
    assert ranks.means == pytest.approx(expected[ranks.methods].tolist())
    assert ranks.means == sorted(ranks.means)
    assert ranks.p_friedman == pytest.approx(stats.friedmanchisquare(*means.T.to_numpy()).pvalue)
    # Demsar's table gives q = 2.569 for four methods.
    assert ranks.critical_difference == pytest.approx(2.569 * (4 * 5 / 18) ** 0.5, abs=1e-3)
    for one, other in zip(*np.triu_indices(4, 1), strict=True):
        joined = any(first <= one and other <= last for first, last in ranks.cliques)
        apart = ranks.means[other] - ranks.means[one] > ranks.critical_difference
        assert joined != (apart and ranks.p_friedman < 0.05)


@pytest.mark.parametrize("count", [2, 17, 60])
def test_the_range_quantile_agrees_with_scipy(count):
    expected = stats.studentized_range.ppf(0.95, count, np.inf)
    assert range_quantile(count) == pytest.approx(expected, abs=1e-5)


def test_a_leaking_data_set_is_not_ranked(stored_run):
    assert boards_by_protocol(Results.load(stored_run)) == {}


def test_file_names_are_distinct_and_stay_in_their_folder():
    assert stems(["../A b", "a_b", "a-b-2", "漢"]) == ["a-b", "a-b-2", "a-b-2-2", "unnamed"]
