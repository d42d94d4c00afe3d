"""A small project whose method can be made to fail."""

import signal
import subprocess
import time
from functools import partial
from subprocess import PIPE

import psutil
import pytest

from mdabench.harness import run
from support import TINY, command_line

# The third fit alone runs $FAULT, so a second run with the same settings gets past it.
METHOD = """
import os, signal, subprocess, sys, time
from pathlib import Path
from mdabench.harness import Method
from helper import paths

def hang(wait=time.sleep, **options):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], **options)
    (Path(os.environ["FITS"]).parent / "hanging").write_text(f"{os.getpid()} {child.pid}\\n")
    wait(120)

class Mine(Method):
    def predict(self, data):
        with open(os.environ["FITS"], "a") as log:
            log.write(".")
            if log.tell() == 3:
                log.flush()
                eval(os.environ.get("FAULT", "None"))
        return paths(data.associations) + data.rng.random(data.associations.shape)
"""
FOLDS = 4


class Project:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        (folder / "mine.py").write_text(METHOD)
        (folder / "helper.py").write_text("def paths(links): return links @ links.T @ links")
        self.arguments = [
            "run",
            "--dataset",
            TINY,
            "--method",
            folder / "mine.py",
            "--folds",
            FOLDS,
        ]

    def run(self, **options):
        settings = {"datasets": TINY, "methods": self.folder / "mine.py", "folds": FOLDS, "jobs": 1}
        return run(**settings | {"out": self.out} | options)

    def start(self, *options, out=None):
        command = command_line(*self.arguments, "--jobs", 1, "--out", out or self.out, *options)
        # Tests started as a shell's background job ignore Ctrl-C, and so would the run.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=heed)

    def hanging(self):
        note = self.folder / "hanging"
        wait_for(lambda: note.exists() and note.read_text().endswith("\n"))
        return list(map(int, note.read_text().split()))

    @property
    def fits(self):
        return (self.folder / "fits").stat().st_size

    @property
    def metrics(self):
        return (self.out / "metrics.csv").read_bytes()


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited a minute in vain")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
