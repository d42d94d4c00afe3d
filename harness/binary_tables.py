"""Workbooks and arrays. Each one's declared size is checked before its content is unpacked."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from mdabench.harness.cells import MOST_CELLS, MOST_ROWS, WIDEST_LIST, Block, Row, Table, to_cell
from mdabench.harness.errors import InputError, unknown

_MOST_UNPACKED_BYTES = {"workbook": 1_000_000_000, "archive": 3_300_000_000}
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
PICKLE = (
    "holds a pickle, which can run code when it is read, so it is not read. Save a plain array: "
    "numpy.save(path, array.astype(str)), or astype(float) for numbers."
)


class _BinaryTable(Table):
    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (InputError, FileNotFoundError, PermissionError, MemoryError):
            raise
        except Exception as error:  # Each library has its own errors for a damaged file.
            raise self.error(f"cannot be read as a {self.path.suffix} file ({error}).") from None

    def _check_unpacked(self, archive: zipfile.ZipFile, kind: str) -> None:
        size, most = sum(one.file_size for one in archive.infolist()), _MOST_UNPACKED_BYTES[kind]
        if size > most:
            raise self.error(f"unpacks to {size / 1e9:.1f} GB, past the limit of {most / 1e9} GB.")

    def _choose(self, setting: str, names: Sequence[str], wanted: str | None) -> str:
        if wanted is None and len(names) == 1:
            return names[0]
        if not names:
            raise self.error("is empty.")
        if wanted is None:
            raise self.error(f"holds {', '.join(names)}. Choose one with {setting}=NAME.")
        if wanted not in names:
            raise self.error(str(unknown(setting, wanted, names)))
        return wanted


class SheetTable(_BinaryTable):
    """One sheet of a workbook: the named one, or the only one that is not empty."""

    def __init__(self, path: Path, sheet: str | None, square: bool, first: bool = False) -> None:
        super().__init__(path, square)
        self._sheet, self._first = sheet, first
        with self._reading():
            if zipfile.is_zipfile(path):
                self._check_extents()

    def _check_extents(self) -> None:
        with zipfile.ZipFile(self.path) as archive:
            self._check_unpacked(archive, "workbook")
            for name in archive.namelist():
                with archive.open(name) as member:
                    extent = _EXTENT.search(member.read(4096))
                if extent:
                    letters = enumerate(reversed(extent[1]))
                    columns = sum((letter - ord("@")) * 26**place for place, letter in letters)
                    if int(extent[2]) * columns > MOST_CELLS:
                        raise self.error(
                            f"has a sheet of {int(extent[2]):,} x {columns:,} cells, past the "
                            f"limit of {MOST_CELLS:,} for a workbook. Save it as text or .npy."
                        )

    @cached_property
    def _values(self) -> list[list[Any]]:
        from python_calamine import CalamineWorkbook

        with self._reading(), CalamineWorkbook.from_path(self.path) as book:
            names = [self._choose("sheet", book.sheet_names, self._sheet)] if self._sheet else None
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in names or book.sheet_names
            }
            filled = [name for name, sheet in sheets.items() if sheet.height]
            name = self._choose("sheet", filled[:1] if self._first else filled, None)
            return sheets[name].to_python(skip_empty_area=False)

    def rows(self) -> Iterator[Row]:
        for line, values in enumerate(self._values, 1):
            if any(cells := [to_cell(value) for value in values]):
                yield line, cells


class ArrayTable(_BinaryTable):
    """One array of a .npy, .npz or .mat file."""

    def __init__(self, path: Path, variable: str | None, square: bool) -> None:
        super().__init__(path, square)
        openers = {".npy": self._open_npy, ".npz": self._open_npz, ".mat": self._open_mat}
        with self._reading():
            shape, self._load = openers[path.suffix.casefold()](variable)
        if len(shape) not in (1, 2):
            raise self.error(f"holds an array of shape {shape}, not a list or a matrix.")
        if len(shape) == 2 and min(shape) > WIDEST_LIST:
            self.check_matrix(*shape)
        elif max(shape) > MOST_ROWS:
            raise self.error(f"has {max(shape):,} rows, past the limit of {MOST_ROWS:,}.")

    def _declared_shape(self, stream: IO[bytes]) -> tuple[int, ...]:
        if stream.read(1) == b"\x80":
            raise self.error(PICKLE)
        stream.seek(0)
        layout = np.lib.format
        old = layout.read_magic(stream) == (1, 0)
        read_header = layout.read_array_header_1_0 if old else layout.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            raise self.error(PICKLE)
        return shape

    def _open_npy(self, _: str | None) -> tuple[tuple[int, ...], Callable[[], Any]]:
        with self.path.open("rb") as stream:
            return self._declared_shape(stream), lambda: np.load(self.path)

    def _open_npz(self, variable: str | None) -> tuple[tuple[int, ...], Callable[[], Any]]:
        from scipy import sparse

        def member(name: str) -> Any:
            with np.load(self.path) as arrays:
                return arrays[name]

        with zipfile.ZipFile(self.path) as archive:
            self._check_unpacked(archive, "archive")
            names = [name.removesuffix(".npy") for name in archive.namelist()]
            if {"format", "shape", "data"} <= set(names):
                return tuple(member("shape").tolist()), lambda: sparse.load_npz(self.path)
            name = self._choose("variable", names, variable)
            with archive.open(f"{name}.npy") as stream:
                return self._declared_shape(stream), lambda: member(name)

    def _open_mat(self, variable: str | None) -> tuple[tuple[int, ...], Callable[[], Any]]:
        from scipy import io

        try:
            shapes = {name: shape for name, shape, _ in io.whosmat(self.path)}
        except (NotImplementedError, ValueError):
            raise self.error(
                "is not in MATLAB's version 4 to 7 formats. Save it with save(..., '-v7')."
            ) from None
        name = self._choose("variable", list(shapes), variable)
        return shapes[name], lambda: io.loadmat(self.path, variable_names=[name])[name]

    @cached_property
    def _array(self) -> Any:
        with self._reading():
            array = self._load()
            if not isinstance(array, np.ndarray):
                return array.tocsr()
            if array.dtype == object:  # A MATLAB cell array, whose cells are arrays themselves.
                cells = [to_cell(cell.item()) if cell.size else "" for cell in array.flat]
                array = np.reshape(cells, array.shape)
        if array.dtype.kind not in "biufSU":
            raise self.error("holds a struct or complex numbers. Save the table as a plain array.")
        array = array[:, None] if array.ndim == 1 else array
        height, width = array.shape
        # A row of names, or pairs as two long rows, as graph libraries keep them.
        lying = height == 2 and width > 4 and (array.dtype.kind in "SU" or array.max() > 1)
        return array.T if height == 1 or lying else array

    @property
    def bare(self) -> bool:
        return self._array.dtype.kind not in "SU"

    def rows(self) -> Iterator[Row]:
        dense = isinstance(self._array, np.ndarray)
        for line, row in enumerate(self._array, 1):
            values = (row if dense else row.toarray().ravel()).tolist()
            if any(cells := [to_cell(value) for value in values]):
                yield line, cells

    def block(self, first_line: int, left: int, right: int) -> Block:
        array = self._array
        if array.dtype.kind in "SU":
            return super().block(first_line, left, right)
        values = array[first_line - 1 :, left:right].astype(float, copy=False)
        self.check_matrix(*values.shape)
        margin = array[first_line - 1 :, :left]
        margin = margin if isinstance(margin, np.ndarray) else margin.toarray()
        labels = [[to_cell(value) for value in row] for row in margin.tolist()]
        return Block(values, labels, list(range(first_line, array.shape[0] + 1)))
