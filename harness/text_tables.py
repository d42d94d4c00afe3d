"""CSV, TSV and whitespace text, plain or gzipped, read line by line."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import numpy as np

from mdabench.harness.cells import MOST_ROWS, Block, Row, Table
from mdabench.harness.data import MOST_ENTITIES

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": ""}
_LONGEST_LINE = MOST_ENTITIES * 200
_MOST_BYTES, _ENOUGH_TO_ESTIMATE = 4_000_000_000, 200_000_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _TITLE_LINES = 200, 200_000, 6
_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_DECIMAL_COMMA = re.compile(r"(?<!\S)[-+]?\d+,\d+(?:[eE][-+]?\d+)?(?!\S)")


class TextTable(Table):
    row_word = "line"
    separator: str

    def __init__(
        self, path: Path, separator: str | None, square: bool, encoding: str = "utf-8"
    ) -> None:
        super().__init__(path, square)
        self._encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        sample = self._sample()
        self.separator = _separator(sample) if separator is None else separator
        widths = sorted(len(self._split(line)) for line in sample)
        self._width = widths[len(widths) // 2] if widths else 0
        if self._width > MOST_ENTITIES + 3:  # Labels and a closing separator are no entities.
            self.check_matrix(len(sample), self._width - 3)
        self._check_length()

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[str], IO[bytes]]]:
        """The text, and the file under it."""
        try:
            with self.path.open("rb") as file:
                packed = self.path.suffix.casefold() == ".gz"
                content: Any = gzip.GzipFile(fileobj=file) if packed else file
                with TextIOWrapper(content, self._encoding) as text:
                    yield text, file
        except UnicodeError:
            raise self.error(
                f"is not {self._encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or "
                "set encoding=cp1252 (Excel's plain CSV) or encoding=utf-16 (its Unicode text)."
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error(f"is not a whole gzip file ({error}).") from None

    def _check_length(self) -> None:
        """Count lines without parsing them, until the whole is plainly past a limit."""
        size, lines, characters = self.path.stat().st_size, 0, 0
        with self._open() as (text, file):
            while chunk := text.read(_LONGEST_LINE):
                lines, characters = lines + chunk.count("\n"), characters + len(chunk)
                scale = size / file.tell()
                within = lines * scale <= MOST_ROWS and characters * scale <= _MOST_BYTES
                if not within and (characters > _ENOUGH_TO_ESTIMATE or lines > MOST_ROWS):
                    raise self.error(
                        f"holds about {lines * scale:,.0f} lines and {characters * scale / 1e9:.1f}"
                        f" GB of text, past the limit of {MOST_ROWS:,} lines or "
                        f"{_MOST_BYTES / 1e9:.0f} GB."
                    )

    def _lines(self) -> Iterator[str]:
        with self._open() as (text, _):
            for count, line in enumerate(iter(partial(text.readline, _LONGEST_LINE), ""), 1):
                if len(line) == _LONGEST_LINE:
                    raise self.error(f"is past the limit of {len(line):,} characters.", count)
                if count > MOST_ROWS:
                    raise self.error(f"is past the limit of {MOST_ROWS:,} lines.")
                if "\0" in line:
                    raise UnicodeError
                yield line

    def _sample(self) -> list[str]:
        """The first lines, less those that may be a title."""
        lines, characters = [], 0
        for line in self._lines():
            if line.strip(" \t\n,;|") and not line.startswith("#"):
                lines.append(line.rstrip("\n"))
                characters += len(line)
            full = len(lines) >= _SAMPLE_LINES or characters > _SAMPLE_CHARACTERS
            if full and len(lines) >= 2 * _TITLE_LINES:
                break
        return lines[min(_TITLE_LINES, len(lines) // 2) :]

    def _split(self, line: str) -> list[str]:
        if self.separator == " ":
            words = line.split() if '"' not in line else map("".join, _WORD.findall(line))
            return [word.strip() for word in words]
        cells = line.split(self.separator) if self.separator else [line]
        if '"' in line:
            # Tab-separated files seldom escape quotes, so a stray one there is plain text.
            strict = self.separator in ("\t", "")
            delimiter = self.separator or "\0"
            with suppress(csv.Error):
                cells = next(
                    csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=strict)
                )
        return [cell.strip() for cell in cells]

    def rows(self) -> Iterator[Row]:
        spanning = self.separator in (",", ";", "|")
        rows = self._records() if spanning else enumerate(map(self._split, self._lines()), 1)
        return (row for row in rows if any(row[1]))

    def _records(self) -> Iterator[Row]:
        """Rows whose quoted cells may span lines."""
        reader = csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True)
        line, unclosed = 1, "opens a quote that it does not close."
        try:
            for cells in reader:
                if reader.line_num > line and any(map(self._holds_rows, cells)):
                    raise self.error(unclosed, line)
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error:
            raise self.error(unclosed, line) from None

    def _holds_rows(self, cell: str) -> bool:
        breaks = cell.strip().count("\n")
        return breaks > 0 and cell.count(self.separator) >= breaks * (self._width - 1)

    def block(self, first_line: int, left: int, right: int) -> Block:
        blank = f' \t\n\N{NO-BREAK SPACE}"{self.separator}'

        def lines() -> Iterator[tuple[int, str]]:
            numbered = enumerate(self._lines(), 1)
            return (row for row in numbered if row[0] >= first_line and row[1].lstrip(blank))

        return self._fill(lines, partial(self._parse, left=left, right=right), right - left)

    def _parse(self, line: int, text: str, left: int, right: int) -> tuple[list[str], Any]:
        """Plain numbers go to NumPy's parser whole; anything else is read cell by cell."""
        delimiter = self.separator.strip(" ") or None
        quoted = text.rfind('"') + 1
        *labels, rest = text[quoted:].split(delimiter, left) or [""]
        if quoted:
            labels = self._split(text[:quoted])
            rest = text[quoted:].lstrip(" ").removeprefix(self.separator)
        rest = rest.rstrip().rstrip(self.separator)
        if rest and len(labels) == left:
            with suppress(ValueError):
                plain = rest if delimiter == "," else rest.replace(",", ".")
                numbers = np.loadtxt([plain], delimiter=delimiter, comments=None, ndmin=1)
                if len(numbers) == right - left:
                    return [label.strip() for label in labels], numbers
        cells = self._split(text)
        return cells[:left], self._numbers(line, cells, left, right)


def _separator(sample: list[str]) -> str:
    """Of the marks that nearly every line has, the one that parts the lines most evenly."""
    lines = [_QUOTED.sub("x", line).strip() for line in sample]
    # In "0,5 0,25" the commas belong to the numbers.
    bare = [_DECIMAL_COMMA.sub("0", line) if " " in line else line for line in lines]

    def evenness(mark: str) -> float:
        counts = Counter(line.count(mark) for line in bare)
        present = len(bare) - counts.pop(0, 0)
        needed = 0.5 if mark == "\t" else 0.75
        return max(counts.values()) if counts and present >= needed * len(bare) else 0

    # A tab is hardly ever part of a name, as a comma or a space often is.
    best = "\t" if evenness("\t") else max(";|,", key=evenness)
    return best if evenness(best) else " " if evenness(" ") else ""
