import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_beside_another_datasets_package(tmp_path, origin):
    def call(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    requirement = f"git+file://{ROOT}"
    if origin == "wheel":
        call("git", "clone", "--quiet", ROOT, "clone")
        call(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", "clone")
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    call(sys.executable, "-m", "venv", "venv")
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "datasets").mkdir()
    (packages / "datasets" / "__init__.py").write_text("OWNER = 'someone else'")
    call(
        "venv/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        requirement,
    )

    assert "katz leads" in call("venv/bin/mdabench", "run", "--method", "katz", "--out", "out")
    assert (tmp_path / "out" / "index.html").is_file()
    assert "UNAVAILABLE" not in call("venv/bin/mdabench", "list")
    assert (
        call("venv/bin/python", "-c", "import datasets; print(datasets.OWNER)") == "someone else\n"
    )
