"""Opens a user's table: CSV, TSV or whitespace text (also gzipped), a workbook or an array."""

from pathlib import Path

from mdabench.harness.binary_tables import PICKLE, ArrayTable, SheetTable
from mdabench.harness.cells import MOST_CELLS, Table
from mdabench.harness.errors import InputError
from mdabench.harness.text_tables import TextTable

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ARRAYS = (".npy", ".npz", ".mat")
_PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")
_UNREAD = (".rda", ".rds", ".rdata", ".h5", ".hdf5", ".parquet", ".json", ".zip", ".bz2", ".xz")


def open_table(
    path: Path,
    part: str | None = None,
    separator: str | None = None,
    *,
    encoding: str = "utf-8",
    square: bool = False,
    first_sheet: bool = False,
) -> Table:
    """Check what the file says of its size, and read no more of it than that takes.

    `part` names a sheet or a variable. A text file's separator is found unless it is given.
    """
    suffix = path.suffix.casefold()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if suffix in _PICKLES:
        raise InputError(f"{path}: {PICKLE}")
    if suffix in _UNREAD:
        raise InputError(f"{path}: {suffix} files are not read. Save the table as CSV.")
    if suffix == ".gz" and Path(path.stem).suffix.casefold() in (*_WORKBOOKS, *_ARRAYS, ".tar"):
        raise InputError(f"{path}: only text is read gzipped. Unpack the file first.")
    if suffix in _WORKBOOKS:
        return SheetTable(path, part, square, first_sheet)
    if suffix in _ARRAYS:
        return ArrayTable(path, part, square)
    return TextTable(path, separator, square, encoding)


def read_cells(path: Path) -> list[list[str]]:
    """Every row that is not empty, as stripped text, padded with "" to one width.

    Any title and header are among the rows. Of a workbook, the first sheet with content is read.
    """
    table = open_table(Path(path), first_sheet=True)
    rows, width = [], 0
    for _, cells in table.rows():
        rows.append(cells)
        width = max(width, len(cells))
        if len(rows) * width > MOST_CELLS:
            raise table.error(f"is past the limit of {MOST_CELLS:,} cells.")
    return [cells + [""] * (width - len(cells)) for cells in rows]
