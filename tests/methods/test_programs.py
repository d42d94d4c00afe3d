"""Methods that are programs, and scores made elsewhere on exported folds."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mdabench.harness import Dataset, Experiment, InputError, load_dataset, run, splits, verify
from mdabench.harness.exchange import read_scores, training_fingerprint, write_training
from mdabench.harness.folds import Fold, Split
from mdabench.harness.packing import pack_method
from mdabench.methods.imported import ImportedScores
from mdabench.methods.program import Program
from support import ROOT, TINY, cli, program, training_data

PYTHON = shlex.quote(sys.executable)
PROTOCOLS = ["pair-wise", "disease-wise", "mirna-wise", "both-cold", "temporal"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def example(name):
    return shutil.copy(ROOT / "examples" / name, name)


def matrix(path):
    return np.loadtxt(path, delimiter=",")


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def test_python_octave_r_and_imported_scores_get_the_same_metrics():
    program("octave"), program("Rscript")
    exported = cli("splits", "--dataset", TINY, "--folds", 2, "--out", "folds")
    assert exported.returncode == 0, exported.stderr
    subprocess.run(
        [sys.executable, example("score_elsewhere.py"), "folds/training", "scores"], check=True
    )
    methods = {
        "python": example("three_hop.py"),
        "octave": f"program[command='octave {example('three_hop.m')}']",
        "r": f"program[command='Rscript {example('three_hop.R')}']",
        "imported": "scores[folder=scores]",
    }
    results = run(datasets=TINY, methods=methods, folds=2, jobs=1)
    assert results.failures.empty, results.failures.cause.tolist()
    values = results.metrics.pivot(index=["negatives", "fold", "metric"], columns="method").value
    for label in methods:
        assert values[label].tolist() == values.python.tolist()
    assert values.degree.tolist() != values.python.tolist()


def test_a_program_passes_verify():
    program("octave")
    assert verify(f"program[command='octave {example('three_hop.m')}']", TINY)


def test_placeholders_call_a_function_whose_file_is_in_the_fingerprint():
    program("octave")
    text = (
        "function mine(training, out)\n csvwrite(out, {} * csvread([training '/associations.csv']))"
    )
    method = Program(command="""octave --eval "mine('{training}', '{scores}')" """)
    Path("mine.m").write_text(text.format(2))
    data, before = training_data(), pack_method(method).fingerprint
    assert (method.predict(data) == 2 * data.associations).all()
    Path("mine.m").write_text(text.format(3))
    assert pack_method(method).fingerprint != before


def test_needed_files_are_in_the_fingerprint():
    Path("weights").mkdir()
    method, seen = Program(command=f"{PYTHON} -c pass", needs=("weights",)), set()
    for value in "12":
        Path("weights/first.bin").write_text(value)
        seen.add(pack_method(method).fingerprint)
    assert len(seen) == 2


@pytest.mark.parametrize(
    ("arguments", "edited"),
    [
        ("""-e "source('lib/mine.R')" """, "lib/mine.R"),
        ("""--eval "addpath('lib'); mine()" """, "lib/mine.m"),
        ("lib/mine.R", "helpers.R"),
    ],
)
def test_code_that_a_command_reaches_is_in_the_fingerprint(arguments, edited):
    Path("lib").mkdir()
    Path("lib/mine.R").touch()
    method, seen = Program(command=f"{PYTHON} {arguments}"), set()
    for value in "12":
        Path(edited).write_text(value)
        seen.add(pack_method(method).fingerprint)
    assert len(seen) == 2


def test_paths_in_an_experiment_file_are_relative_to_it():
    Path("study/scores").mkdir(parents=True)
    Path("study/echo.sh").write_text('cp "$1/associations.csv" "$2"')
    Path("study/plan.toml").write_text(
        f"""datasets = "{TINY}"\nfolds = 2
        methods = ["program[command='sh echo.sh']", "scores[folder=scores]"]"""
    )
    for row in splits("study/plan.toml", out="folds", similarities=[]).itertuples():
        scores = f"study/scores/{row.fingerprint}.csv"
        shutil.copy(f"folds/training/{row.id}/associations.csv", scores)
    methods = set(run("study/plan.toml", jobs=1).metrics.method)
    assert methods == {"degree", 'program[command="sh echo.sh"]', "scores[folder=scores]"}


def test_no_shell_reads_the_command():
    Path("mine.py").write_text("import sys; sys.exit(' '.join(sys.argv[1:-2]))")
    with pytest.raises(RuntimeError, match=r"status 1\. It said: \$HOME ; touch x > y \*$"):
        Program(command=f"{PYTHON} mine.py $HOME ; touch x > y *").predict(training_data())
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def test_a_program_that_writes_nothing_is_told_where_to_write():
    with pytest.raises(RuntimeError, match="wrote no scores"):
        Program(command=f"{PYTHON} -c pass").predict(training_data())


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("program", "needs a value"),
        ("program[command='']", "is empty"),
        ('program[command="a \'b"]', "No closing quotation"),
        ("program[command='no-such-program x']", "no program 'no-such-program'"),
        (Program(command=PYTHON, needs=("lost.bin",)), "lost.bin, but there is no such file"),
        ("scores[folder=nowhere]", "not a folder of"),
    ],
)
def test_what_cannot_run_is_refused_before_any_fit(method, message):
    with pytest.raises(InputError, match=message):
        pack_method(method)


def test_training_files_keep_every_digit_and_every_name():
    pairs = [("miR-1", 'Lymphoma, "B-Cell"'), ("miR-2", "Sjögren"), ("miR-3", "Sjögren")]
    for number, dataset in enumerate((Dataset.from_pairs(pairs), TINY)):
        data, folder = training_data(dataset), Path(str(number))
        write_training(data, folder, None)
        assert tuple(lines(folder / "mirnas.txt")) == data.mirnas
        assert tuple(lines(folder / "diseases.txt")) == data.diseases
        for side in ("mirna", "disease"):
            written = [matrix(folder / name) for name in lines(folder / f"{side}_similarities.txt")]
            assert np.array_equal(written, list(getattr(data, f"{side}_similarities").values()))


def test_similarities_can_be_chosen():
    write_training(training_data(), Path("one"), ["semantic"])
    assert {path.stem for path in Path("one").glob("*.csv")} == {"associations", "disease_semantic"}
    with pytest.raises(InputError, match="Did you mean 'semantic'"):
        splits(datasets=TINY, out="two", similarities=["semantc"])
    assert not any(Path("two").iterdir())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_exported_labels_are_the_runs_test_links_and_absent_from_training(protocol):
    settings = {"datasets": TINY, "protocols": protocol, "folds": 2, "seed": 3}
    index = splits(out="folds", similarities=[], **settings)
    (contest,) = Experiment(**settings).contests()
    assert index.fingerprint.is_unique
    for row, fold in zip(index.itertuples(), contest.folds.values(), strict=True):
        links = matrix(f"folds/training/{row.id}/associations.csv")
        labels = matrix(f"folds/test/{row.id}.csv")
        assert np.array_equal(labels == 1, Split(contest.dataset, fold).test.matrix())
        assert (labels[links == 1] == -1).all()
        assert (links.sum(), (labels == 1).sum()) == (row.training_links, row.test_links)


def test_training_files_do_not_depend_on_the_test_links():
    dataset = load_dataset(TINY)
    kept = np.arange(len(dataset.links)) % 3 > 0
    with_test = Split(dataset, Fold(links=np.flatnonzero(~kept)))
    without = Split(dataset.with_links(kept), Fold())
    for name, split in (("with", with_test), ("without", without)):
        write_training(split.training_data(np.random.default_rng(0)), Path(name), None)
    for path in Path("with").iterdir():
        assert path.read_bytes() == Path("without", path.name).read_bytes()


def test_splits_replaces_nothing():
    Path("notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        splits(datasets=TINY, out=".")


def test_scores_of_other_folds_do_not_join_the_table():
    splits(datasets=TINY, folds=2, out="folds", similarities=[])
    Path("scores").mkdir()
    for fold in Path("folds/training").iterdir():
        shutil.copy(fold / "associations.csv", f"scores/{lines(fold / 'fingerprint.txt')[0]}.csv")
    results = run(datasets=TINY, methods={"old": "scores[folder=scores]"}, folds=2, seed=1, jobs=1)
    assert "has no scores for this fold" in results.failures.cause.item()
    assert set(results.metrics.method) == {"degree"}


def test_the_fingerprint_follows_links_held_out_entities_and_similarities():
    dataset = load_dataset(TINY)
    other = replace(dataset, mirnas=load_dataset(TINY.replace("]", ",seed=1]")).mirnas)
    cases = [(dataset, Fold()), (other, Fold())]
    cases += [(dataset, Fold(**{held: np.array([0])})) for held in ("links", "mirnas", "diseases")]
    rng = np.random.default_rng(0)
    assert len({training_fingerprint(Split(*case).training_data(rng)) for case in cases}) == 5


@pytest.fixture
def cold():
    """A fold that holds out two diseases, and a table of scores for it."""
    rng = np.random.default_rng(0)
    data = Split(load_dataset(TINY), Fold(diseases=np.array([3, 5]))).training_data(rng)
    scores = rng.random(data.associations.shape)
    return data, pd.DataFrame(scores, list(data.mirnas), list(data.diseases))


def as_pairs(table):
    return table.stack().rename_axis(["miRNA", "disease"]).rename("score")


LAYOUTS = {
    "bare": lambda table: table.to_csv(header=False, index=False),
    "labelled in another order": lambda table: table.iloc[::-1, ::-1].to_csv(),
    "upper case with a mark": lambda table: "\ufeff" + table.to_csv().upper(),
    "only the tested columns": lambda table: table.iloc[:, [5, 3]].to_csv(),
    "pairs": lambda table: as_pairs(table).iloc[::-1].to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_scores_are_read_in_each_layout(cold, layout):
    data, table = cold
    Path(f"{training_fingerprint(data)}.csv").write_text(layout(table), encoding="utf-8")
    scores = ImportedScores(folder=Path()).predict(data)
    assert np.array_equal(scores[:, [3, 5]], table.iloc[:, [3, 5]])


FAULTS = {
    "is empty": lambda table: "",
    "24 lines of 40 values": lambda table: table.T.to_csv(header=False, index=False),
    "40 lines of 1 values": lambda table: table.to_csv(header=False, index=False, sep="\t"),
    "differ in their number": lambda table: table.to_csv() + "1,2\n",
    "for 40 of the 80 pairs": lambda table: table.iloc[:, [3]].to_csv(),
    "for 2 of the 80 pairs": lambda table: table.replace(list(table.iloc[0]), np.nan).to_csv(),
    "'other' is not in this fold": lambda table: table.assign(other=1).to_csv(),
    "named twice": lambda table: pd.concat([table, table]).to_csv(),
    "listed twice": lambda table: as_pairs(pd.concat([table, table])).to_csv(),
}


@pytest.mark.parametrize(("message", "layout"), FAULTS.items(), ids=FAULTS)
def test_faulty_scores_are_refused_with_the_cause(cold, message, layout):
    data, table = cold
    Path("scores.csv").write_text(layout(table))
    with pytest.raises(InputError, match=rf"^scores\.csv.*{message}"):
        read_scores(Path("scores.csv"), data)


def test_files_that_a_script_quotes_count_as_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {
        "main.sh": "source 'lib/first.sh'; ls '.' '/' '..' 'tools'",
        "lib/first.sh": "cat \"weights.csv\" 'lib/first.sh'",
        "lib/weights.csv": "",
        "tools/deep/second.sh": "",
        "other/unused.sh": "",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    _, *found = Program(command="sh main.sh").files()
    assert set(map(str, found)) == texts.keys() - {"other/unused.sh"}


def test_a_script_given_as_a_method_points_to_program(tmp_path):
    (tmp_path / "mine.R").touch()
    with pytest.raises(InputError, match=r"program\[command="):
        run(methods=str(tmp_path / "mine.R"))
