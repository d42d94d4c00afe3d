import os
import re
import subprocess
import sysconfig

import pandas as pd

from support import ROOT


def blocks(language):
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE))


def test_the_tutorials_commands_print_what_it_shows(tmp_path):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", blocks("sh")],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    printed = " ".join(done.stdout.split())
    for line in blocks("text").splitlines():
        assert " ".join(line.split()) in printed
    metrics = pd.read_csv(tmp_path / "results" / "metrics.csv")
    assert set(metrics.query("dataset == 'links' and fold == 9").method) > {"vote", "degree"}
    assert (tmp_path / "results" / "index.html").is_file()
