"""A predictor in any language."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from itertools import product
from pathlib import Path

from mdabench.harness import InputError, Method, TrainingData
from mdabench.harness.arrays import Floats
from mdabench.harness.exchange import CODE_SUFFIXES, read_scores, write_training
from mdabench.harness.processes import SCRATCH
from mdabench.harness.spec import names_a_file

_PLACEHOLDERS = ("{training}", "{scores}")
_INNER_WORD = re.compile(r"""(?<=')[^'\n]+(?=')|(?<=")[^"\n]+(?=")""")
_QUOTED_LINES = 8
_QUOTED_CHARACTERS = 1000


class Program(Method):
    """Runs a command on each fold's training files, and reads its scores back.

    The command gets the folder of training files and the file to write as its last two arguments,
    unless it places them itself as {training} and {scores}. No shell is involved.
    """

    command: str
    needs: tuple[str, ...] = ()
    """Further files or folders that the program reads."""
    similarities: tuple[str, ...] | None = None
    """Write only these, which saves time."""

    def predict(self, data: TrainingData) -> Floats:
        with tempfile.TemporaryDirectory(dir=os.environ.get(SCRATCH)) as scratch:
            training, scores = Path(scratch, "training"), Path(scratch, "scores.csv")
            write_training(data, training, self.similarities)
            done = subprocess.run(
                self._arguments(training, scores),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
            if done.returncode or not scores.is_file():
                raise RuntimeError(_failure(done))
            return read_scores(scores, data)

    def files(self) -> list[Path]:
        """The executable, what the command names, the code near it, `needs`, and all they quote."""
        executable, *arguments = self._words()
        if (found := shutil.which(executable)) is None:
            raise InputError(
                f"There is no program '{executable}' to run. Install it, or name its interpreter "
                "first, as in program[command='Rscript mine.R']."
            )
        values = [word.rpartition("=")[2] if word.startswith("-") else word for word in arguments]
        # An argument may itself be code, as in Rscript -e "source('lib/mine.R')".
        values += [inner for word in arguments for inner in _INNER_WORD.findall(word)]
        named = [Path(word) for word in (executable, *values) if names_a_file(word)]
        # MATLAB finds functions by file name, so a command need not name any of its code.
        scripts = list(filter(_is_code, named))
        folders = {Path(), *(path.parent for path in scripts)}
        folders.update(map(Path, filter(os.path.isdir, values)))
        suffixes = {path.suffix.casefold() for path in scripts} or CODE_SUFFIXES
        beside = [
            path
            for folder in folders
            for path in folder.iterdir()
            if path.suffix.casefold() in suffixes and path.is_file()
        ]
        needed = [file for need in self.needs for file in _files_in(Path(need))]
        return [Path(found), *sorted(_with_quoted({*named, *beside, *needed}))]

    def _words(self) -> list[str]:
        try:
            words = shlex.split(self.command)
        except ValueError as error:
            raise InputError(f"Cannot read the command {self.command!r}: {error}.") from None
        if not words:
            raise InputError("The command is empty. Write program[command='Rscript mine.R'].")
        return words

    def _arguments(self, *paths: Path) -> list[str]:
        words = self._words()
        for placeholder, path in zip(_PLACEHOLDERS, paths, strict=True):
            if placeholder in self.command:
                words = [word.replace(placeholder, str(path)) for word in words]
            else:
                words.append(str(path))
        return words


def _is_code(path: Path) -> bool:
    return path.suffix.casefold() in CODE_SUFFIXES


def _with_quoted(files: set[Path]) -> set[Path]:
    """Add each file, and the code in each subfolder, whose name the code has in quotes."""
    waiting = [file for file in files if _is_code(file) and file.is_file()]
    while waiting:
        script = waiting.pop()
        words = set(_INNER_WORD.findall(script.read_text("utf-8", "replace")))
        for base, word in product({Path(), script.parent}, words):
            path = Path(os.path.normpath(base / word))
            found = {path} if names_a_file(str(path)) else set()
            if base in path.parents and ".." not in Path(word).parts and os.path.isdir(path):  # noqa: PTH112
                found = set(filter(_is_code, _files_in(path)))
            waiting += filter(_is_code, found - files)
            files |= found
    return files


def _files_in(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def _failure(done: "subprocess.CompletedProcess[str]") -> str:
    if done.returncode < 0:
        what = f"was killed ({signal.strsignal(-done.returncode)})"
    elif done.returncode:
        what = f"exited with status {done.returncode}"
    else:
        what = "wrote no scores. It must write them to its last argument, or to {scores}"
    lines = (done.stderr.strip() or done.stdout.strip()).splitlines()[-_QUOTED_LINES:]
    said = " | ".join(line.strip() for line in lines if line.strip())[-_QUOTED_CHARACTERS:]
    return f"{Path(done.args[0]).name} {what}." + f" It said: {said}" * bool(said)
