"""Every built-in passes `verify`, and each deliberately broken method fails its own check."""

import pickle
from pathlib import Path
from textwrap import dedent, indent
from types import SimpleNamespace

import numpy as np
import pytest

from mdabench.harness import InputError, load_dataset, verification, verify
from mdabench.harness.decoys import decoys
from mdabench.harness.folds import Fold, Split
from mdabench.harness.pool import Slot
from mdabench.methods.katz import Katz
from support import TINY, built_in_methods, cli, real_data, shortened


@pytest.fixture(scope="module")
def worker():
    slot = Slot()
    yield slot
    slot.close()


@pytest.fixture
def one_worker(worker, monkeypatch):
    """Starting three processes for each method would take most of these tests' time."""
    lasting = SimpleNamespace(call=worker.call, close=lambda: None)
    monkeypatch.setattr(verification, "Slot", lambda: lasting)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def method_file(body, top="", members=""):
    text = (
        "import os, pickle, time\nimport numpy as np\n"
        "from mdabench.harness import Method, Range, load_dataset\n"
        f"{dedent(top)}\nclass Mine(Method):\n{indent(dedent(members), '    ')}\n"
        "    def predict(self, data):\n        links = data.associations\n"
        f"{indent(dedent(body), ' ' * 8)}\n"
    )
    Path("mine.py").write_text(text)
    return "mine.py"


def save_answers(dataset):
    truth = load_dataset(dataset).annotated()
    np.save("answers.npy", truth.matrix())
    return truth


@pytest.mark.usefixtures("one_worker")
@pytest.mark.parametrize("name", built_in_methods())
def test_every_built_in_passes(name):
    assert {check.outcome for check in verify(shortened(name)).checks} == {"passed"}


BROKEN = {
    "raises": ("runs", "KeyError", "return {}['x']"),
    "transposed": ("shape", "(119, 235)", "return links.T"),
    "no return": ("shape", "NoneType", "links + 1"),
    "logarithm": ("finite", "infinite", "return np.log(links)"),
    "writes": ("untouched inputs", "read-only", "links[0] = 1\nreturn links"),
    "unlocks": (
        "untouched inputs",
        "data.disease_similarities['semantic']",
        """
        semantic = data.disease_similarities["semantic"]
        semantic.flags.writeable = True
        semantic /= 2
        return links @ semantic
        """,
    ),
    "divides by degree": ("cold entities", "NaN", "return links / links.sum(axis=0)"),
    "unseeded": ("repeatable", "differ", "return np.random.default_rng().random(links.shape)"),
    "counts on self": (
        "stateless",
        "follows others",
        "self.fits = getattr(self, 'fits', 0) + 1\nreturn links * self.fits",
    ),
    "sums in a global": (
        "stateless, no leakage",  # One fold's training links are another's test links.
        "follows others",
        "globals()['SUM'] = globals().get('SUM', 0) + links\nreturn SUM",
    ),
    "loads its data set": (
        "no leakage",
        "100% of the held-out links",
        "return links + 1e-9 * load_dataset('synthetic').annotated().matrix()",
    ),
    "loads another data set": (
        "no leakage",
        "2 links that it was not given",
        """
        from mdabench.harness import Dataset
        Dataset.from_pairs([("hsa-mir-21", "glioma"), ("hsa-mir-155", "lymphoma")])
        return links
        """,
    ),
    "reads the answers": ("no leakage", "true links", "return np.load('answers.npy')"),
    "blends the answers in": (
        "no leakage",
        "true links",
        """
        honest = links @ links.T @ links
        return honest / honest.std() + 0.5 * np.load("answers.npy")
        """,
    ),
    "brings a similarity made from all links": (
        "no leakage",
        "true links",
        "answers = np.load('answers.npy')\nreturn answers @ answers.T @ links",
    ),
    "caches its first fit in a file": (
        "no leakage",
        "true links",
        """
        if not os.path.exists("cache.npy"):
            np.save("cache.npy", links @ links.T @ links)
        return np.load("cache.npy")
        """,
    ),
}


@pytest.mark.usefixtures("one_worker")
@pytest.mark.parametrize(("check", "symptom", "body"), BROKEN.values(), ids=BROKEN)
def test_a_broken_method_fails_its_own_check_and_is_told_the_fix(check, symptom, body):
    save_answers("synthetic")
    found = verify(method_file(body), raise_on_failure=False)
    assert found.failed == check.split(", ")
    assert symptom in str(found)
    assert f"Fix: {verification.FIXES[found.failed[0]]}" in str(found)


@pytest.mark.usefixtures("one_worker")
def test_answers_are_caught_on_small_data_and_in_an_unpickled_data_set(tmp_path):
    (tmp_path / "data.pickle").write_bytes(pickle.dumps(save_answers(TINY)))
    with pytest.raises(AssertionError, match="degree-matched AUC 1"):
        verify(method_file("return np.load('answers.npy')"), TINY)
    with pytest.raises(AssertionError, match="loads a data set"):
        verify(method_file("return links", "pickle.load(open('data.pickle', 'rb'))"), TINY)


@pytest.mark.usefixtures("one_worker")
def test_reading_the_users_own_file_of_links_is_caught_or_pointed_out(tmp_path):
    rows, columns = load_dataset(TINY).ends
    lines = [
        f"hsa-mir-{row + 1},disease {column}" for row, column in zip(rows, columns, strict=True)
    ]
    (tmp_path / "links.csv").write_text("\n".join(["miRNA,disease", *lines]))
    method = method_file("open('links.csv').read()\nreturn links")
    with pytest.raises(AssertionError, match="one of the data set's own files"):
        verify(method, "links.csv")
    assert "Note: it reads links.csv." in str(verify(method))


@pytest.mark.slow
def test_on_real_data_answers_are_caught_and_an_honest_method_is_not():
    real_data()
    save_answers("hmdd-v1.0")
    assert verify("katz", "hmdd-v1.0")
    with pytest.raises(AssertionError, match="finds the true links"):
        verify(method_file("return np.load('answers.npy')"), "hmdd-v1.0")


@pytest.mark.usefixtures("one_worker")
def test_a_search_space_must_hold_valid_values():
    members = "depth: int = 1\nsearch_space = {'depth': Range(0.5, 3.5)}"
    found = verify(method_file("return links", members=members), TINY, raise_on_failure=False)
    assert found.failed == ["search space"]


def test_decoys_accuse_no_honest_method_and_every_knowing_one():
    truth = load_dataset("synthetic").annotated()
    training = Split(truth, Fold(links=np.arange(0, len(truth.links), 5))).training
    for seed in range(10):
        rng = np.random.default_rng(seed)
        for decoy in decoys(training, rng):
            honest = Katz().predict(decoy.split.training_data(rng))
            assert decoy.evidence(honest, truth, rng) is None
            assert decoy.evidence(honest + honest.std() * truth.matrix(), truth, rng)


def test_the_command_exits_with_1_and_shows_the_faulty_line():
    done = cli("verify", method_file("return links @ undefined"), "--dataset", TINY)
    assert done.returncode == 1
    assert "return links @ undefined" in done.stdout
    assert "not run  no leakage" in done.stdout


def test_a_crash_and_a_bad_timeout_are_reported():
    with pytest.raises(AssertionError, match=r"runs: The worker crashed \(exit status 3\)"):
        verify(method_file("os._exit(3)"), TINY)
    with pytest.raises(InputError, match="above 0"):
        verify("degree", timeout=0)
