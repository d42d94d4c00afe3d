"""The paper's tables, as LaTeX, Markdown, CSV and xlsx."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from mdabench.harness import Report, Results
from mdabench.harness.spreadsheet import write_csv
from mdabench.harness.tables import markdown_text, number
from mdabench.reports.markdown import markdown_table
from mdabench.reports.paper.latex import latex_table
from mdabench.reports.paper.layout import Cell, Table, cells, paper_tables

_LONGEST_SHEET_NAME = 31


class PaperTables(Report):
    """Means and SDs with the best in bold and significance marks, under paper/."""

    every_run = False

    def write(self, results: Results, folder: Path) -> None:
        tables = paper_tables(results)
        paper = folder / "paper"
        (paper / "tables").mkdir(parents=True, exist_ok=True)
        for table in tables:
            path = paper / "tables" / f"{table.name}.tex"
            path.write_text(latex_table(table), encoding="utf-8")
        text = "\n\n".join(["# Tables", *map(_markdown, tables)])
        (paper / "tables.md").write_text(text + "\n", encoding="utf-8")
        write_csv(_every_measure(results), paper / "tables.csv")
        _write_workbook(tables, paper / "tables.xlsx")


def _markdown(table: Table) -> str:
    def shown(cell: Cell) -> str:
        mean = f"**{number(cell.mean)}**" if cell.best else number(cell.mean)
        return f"{mean} ± {number(cell.sd)} {cell.mark}".strip().removesuffix(" ± n/a")

    rows = [[markdown_text(method), *map(shown, row)] for method, row in table.rows.items()]
    heading = f"## {markdown_text(table.board.title)}: {table.name.rpartition('_')[2]}"
    body = markdown_table(["Method", *table.headers], rows)
    return "\n\n".join([heading, markdown_text(table.caption), body])


def _every_measure(results: Results) -> pd.DataFrame:
    """A failed method has one row, with the cause in place of numbers."""
    rows = []
    for board in results.boards:
        where = {"dataset": board.data_title, "protocol": board.protocol}
        rows += [
            {
                **where,
                **measure._asdict(),
                "method": method,
                "mean": cell.mean,
                "sd": cell.sd,
                "folds": np.isfinite(board.values(method, measure)).sum(),
                "best": cell.best,
                "vs_degree": board.verdict(method, measure),
            }
            for measure in board.recorded
            for method, cell in cells(board, measure).items()
        ]
        rows += [
            {**where, "method": method, "failure": cause}
            for method, cause in board.failures.items()
        ]
    columns = "dataset protocol negatives metric method mean sd folds best vs_degree failure"
    return pd.DataFrame(rows, columns=columns.split()).astype({"folds": "Int64"})


def _write_workbook(tables: list[Table], path: Path) -> None:
    """Text goes in through `write_string`, which never makes a formula or a link of it."""
    from xlsxwriter import Workbook

    with Workbook(path) as book:
        plain, bold = (book.add_format({"num_format": "0.000", "bold": one}) for one in (0, 1))
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "align": "right"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for place, table in enumerate(tables, start=1):
            stem, _, kind = table.name.rpartition("_")
            start = f"{place} {stem}"[: _LONGEST_SHEET_NAME - len(kind) - 1]
            sheet = book.add_worksheet(f"{start} {kind}")
            headers = [part for title in table.headers for part in (title, "SD", "")]
            sheet.merge_range(0, 0, 0, len(headers), "", wrapped)
            sheet.write_string(0, 0, table.caption, wrapped)
            sheet.set_row(0, 15 * (len(table.caption) // 100 + 1))
            sheet.set_column(0, 0, max(map(len, ["Method", *table.rows])) + 2)
            sheet.freeze_panes(2, 1)
            sheet.write_string(1, 0, "Method", book.add_format({"bold": True, "bottom": 1}))
            for column, title in enumerate(headers, start=1):
                sheet.write_string(1, column, title, heading)
                sheet.set_column(column, column, {"": 3, "SD": 7}.get(title, 15))
            for row, (method, row_cells) in enumerate(table.rows.items(), start=2):
                sheet.write_string(row, 0, method)
                for column, cell in zip(range(1, len(headers), 3), row_cells, strict=True):
                    if not math.isnan(cell.mean):
                        sheet.write_number(row, column, cell.mean, bold if cell.best else plain)
                    if not math.isnan(cell.sd):
                        sheet.write_number(row, column + 1, cell.sd, plain)
                    sheet.write_string(row, column + 2, cell.mark)
