"""A user's method, from a file, a script or a notebook: it runs, is stored, and is never stale."""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from mdabench.harness import InputError, Method, run
from mdabench.harness.packing import pack_method
from mdabench.harness.sources import is_installed
from support import TINY, training_data

pytestmark = pytest.mark.usefixtures("empty_store")
FOLDS = 2


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(dedent(text))


def noting(value, top="", name="Mine"):
    """The text of a method that reports `value` from each fit."""
    return (
        f"from mdabench.harness import Method\n{dedent(top)}\n"
        f"class {name}(Method):\n"
        "    def predict(self, data):\n"
        f"        data.notes['value'] = {value}\n"
        "        return data.associations\n"
    )


def outcomes(methods, jobs=1):
    """For each method, the distinct values that it noted and whether the store served it."""
    results = run(datasets=TINY, methods=methods, folds=FOLDS, jobs=jobs)
    assert results.failures.empty, results.failures.cause.tolist()
    return {
        label: ({note["value"] for note in facts["notes"]}, facts["from_store"] == FOLDS)
        for label, facts in results.record["boards"][0]["methods"].items()
        if label != "degree"
    }


def outcome(method):
    return outcomes([method])["mine"]


def value_of(method):
    data = training_data()
    with pack_method(method).unpacked() as fresh:
        fresh.predict(data)
    return data.notes["value"]


class Notebook:
    def __init__(self):
        self.names = {"__name__": "__main__"}

    def cell(self, text):
        exec(compile(dedent(text), "<cell>", "exec"), self.names)
        return self.names.get("Mine")


def test_each_way_of_reading_an_input_forces_a_refit_when_it_changes(monkeypatch):
    ways = {
        "import": ("helper.VALUE", "import helper"),
        "package": ("VALUE", "from kit.inner import VALUE"),
        "no-init": ("deep.VALUE", "from loose import deep"),
        "by-name": ("__import__('named').VALUE", ""),
        "path": ("far.VALUE", "import sys; sys.path.insert(0, 'elsewhere'); import far"),
        "at-import": ("VALUE", "VALUE = int(open('value.txt').read())"),
        "update-mode": ("int(open('value.txt', 'r+').read())", ""),
        "loadtxt": ("np.loadtxt('value.txt').item()", "import numpy as np"),
        "child": ("int(sp.check_output(['cat', 'value.txt']))", "import subprocess as sp"),
        "variable": ("int(os.environ['MY_VALUE'])", "import os"),
    }
    for name, (value, top) in ways.items():
        write(f"mine/{name}.py", noting(value, top))
    write("mine/kit/__init__.py", "")
    write("mine/kit/inner.py", "from .values import VALUE")
    methods = {name: f"mine/{name}.py" for name in ways}

    def set_value(value):
        for module in ("helper", "kit/values", "loose/deep", "named", "../elsewhere/far"):
            write(f"mine/{module}.py", f"VALUE = {value}")
            os.utime(f"mine/{module}.py", (0, 0))  # What cached bytecode cannot tell apart.
        write("value.txt", str(value))
        monkeypatch.setenv("MY_VALUE", str(value))

    set_value(1)
    assert outcomes(methods) == dict.fromkeys(ways, ({1}, False))
    assert outcomes(methods) == dict.fromkeys(ways, ({1}, True))
    set_value(2)
    assert outcomes(methods, jobs=2) == dict.fromkeys(ways, ({2}, False))


def test_equal_methods_in_two_folders_keep_their_own_helpers_and_files():
    value = "utils.VALUE + int(Path(__file__).with_name('value.txt').read_text())"
    for folder, helper, file in (("a", 10, 1), ("b", 20, 1), ("c", 10, 2)):
        write(f"{folder}/mine.py", noting(value, "import utils\nfrom pathlib import Path"))
        write(f"{folder}/utils.py", f"VALUE = {helper}")
        write(f"{folder}/value.txt", str(file))
    assert outcomes({"a": "a/mine.py", "b": "b/mine.py"}) == {
        "a": ({11}, False),
        "b": ({21}, False),
    }
    assert outcome("c/mine.py") == ({12}, False)
    assert "utils" not in sys.modules


def test_a_relative_name_is_another_file_in_another_folder(tmp_path, monkeypatch):
    write("mine.py", noting("int(open('value.txt').read())"))
    for value in (1, 2):
        write(tmp_path / f"{value}/value.txt", str(value))
        monkeypatch.chdir(tmp_path / str(value))
        assert outcome(tmp_path / "mine.py") == ({value}, False)


def test_a_file_that_appears_or_changes_during_a_fit_forces_a_refit():
    reader = """
        def read():
            try:
                value = int(open('value.txt').read())
            except FileNotFoundError:
                return 0
            open('value.txt', 'w').write('2')
            return value
    """
    write("mine.py", noting("read()", reader))
    assert outcome("mine.py") == ({0}, False)
    write("value.txt", "1")
    assert outcome("mine.py") == ({1, 2}, False)
    assert outcome("mine.py") == ({2}, False)


SCRIPT = """
    import dataclasses, enum, functools
    import numpy as np
    from mdabench.harness import Method, run

    NAMES = {"alpha", "beta", "gamma", "delta"}
    WEIGHTS = np.arange(3)

    class Mode(enum.Enum):
        FAST = 100

    @dataclasses.dataclass
    class Options:
        extra: int = 1000

    @functools.cache
    def factorial(n):
        return n * factorial(n - 1) if n else 1

    class Mine(Method):
        power: float = 1.0

        def predict(self, data):
            import late
            data.notes["value"] = (
                late.VALUE + len(NAMES) + WEIGHTS.sum() + Mode.FAST.value + Options().extra
                + factorial(3) + self.power * ("x" in {"x", "y", "z"})
            )
            return data.associations

    results = run(datasets=DATA, methods=[Mine(power=2)], folds=2, jobs=2)
    print(results.failures.cause.tolist(), file=__import__("sys").stderr)
    facts = results.record["boards"][0]["methods"]["mine[power=2.0]"]
    print([note["value"] for note in facts["notes"]], facts["from_store"])
""".replace("DATA", repr(TINY))


@pytest.mark.parametrize("arguments", [["script.py"], ["-c", dedent(SCRIPT)]], ids=["file", "-c"])
def test_a_script_without_a_main_guard(arguments):
    def printed(hash_seed):
        variables = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, env=variables
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    write("script.py", SCRIPT)
    write("late.py", "VALUE = 0")
    assert printed("1") == "[1115.0, 1115.0] 0"
    assert printed("2") == "[1115.0, 1115.0] 2"
    write("late.py", "VALUE = 5")
    assert printed("3") == "[1120.0, 1120.0] 0"


def test_a_notebook_with_changed_globals_and_redefined_classes():
    notebook = Notebook()
    first = notebook.cell(noting("scale() * 2", "SCALE = 1\ndef scale(): return SCALE"))
    assert outcome(first) == ({2}, False)
    assert outcome(notebook.cell("\n\n" + noting("scale() * 2"))) == ({2}, True)
    notebook.cell("SCALE = 5")
    assert outcome(first) == ({10}, False)
    assert outcome(notebook.cell(noting("scale() * 3"))) == ({15}, False)


@pytest.mark.parametrize(
    ("value", "top"),
    [
        ("TABLE[0]", "import numpy as np\nTABLE = np.array([{}])"),
        ("TABLE.a.sum()", "import pandas as pd\nTABLE = pd.DataFrame(dict(a=[{}]))"),
        ("max(NUMBERS)", "NUMBERS = set([0, {}])"),
        ("Mode.ON.value", "import enum\nclass Mode(enum.Enum):\n    ON = {}"),
        ("Settings.depth", "class Settings:\n    depth = {}"),
        ("inner()", "inner = (lambda n: lambda: n)({})"),
        ("default()", "def default(n={}): return n"),
        ("cached()", "import functools\n@functools.cache\ndef cached(): return {}"),
        ("part()", "import functools\npart = functools.partial(abs, {})"),
    ],
)
def test_whatever_a_notebook_class_reaches_is_in_its_fingerprint(value, top):
    one, again, two = (Notebook().cell(noting(value, top.format(n))) for n in (1, 1, 2))
    assert (value_of(one), value_of(two)) == (1, 2)
    assert pack_method(one).fingerprint == pack_method(again).fingerprint
    assert pack_method(one).fingerprint != pack_method(two).fingerprint


def test_a_script_run_under_another_name_than_main():
    write("script.py", noting("VALUE", "VALUE = 7") + "found = outcome(Mine)")
    assert runpy.run_path("script.py", {"outcome": outcome})["found"] == ({7}, False)


def test_no_state_passes_from_one_fit_to_the_next():
    count = "SEEN.append(1) or setattr(Mine, 'n', getattr(Mine, 'n', 0) + 1) or len(SEEN) + Mine.n"
    write("counting.py", noting(count, "SEEN = []"))
    methods = {"file": "counting.py", "cell": Notebook().cell(noting(count, "SEEN = []"))}
    assert outcomes(methods) == {"file": ({2}, False), "cell": ({2}, False)}


class Mine(Method):
    depth: int = 1

    def predict(self, data):
        data.notes["value"] = self.depth + getattr(self, "offset", 0)
        return data.associations


def test_an_object_from_a_test_module_arrives_with_its_state_and_patched_defaults(monkeypatch):
    monkeypatch.setattr(Mine, "depth", 2)
    method = Mine()
    method.offset = 10
    assert outcome(method) == ({12}, False)
    method.offset = 20
    assert outcome(method) == ({22}, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "must define one subclass .* found none"),
        (noting(1) + noting(2, name="Other"), "found Mine, Other"),
        ("def broken(:", "failed to load: SyntaxError"),
        ("import not_there", "failed to load: ModuleNotFoundError"),
        (noting(1) + "from mdabench.harness import run\nrun(methods=[Mine])", "__main__"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    write("mine.py", text)
    with pytest.raises(InputError, match=message):
        pack_method("mine.py")


def test_an_object_that_cannot_travel_is_refused():
    method = Notebook().cell(noting("LOCK", "import threading\nLOCK = threading.Lock()"))
    with pytest.raises(InputError, match=r"cannot be sent to a worker.*lock"):
        pack_method(method)


def test_libraries_in_a_target_folder_are_told_from_the_users_files(tmp_path, monkeypatch):
    write("library-1.dist-info/RECORD", "library/__init__.py,,\nsingle.py,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert is_installed(np.__file__)
    assert is_installed(tmp_path / "library/deep/module.py")
    assert is_installed(tmp_path / "single.py")
    assert not is_installed(tmp_path / "library_helper.py")
