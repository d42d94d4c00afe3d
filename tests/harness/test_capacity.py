import gzip

import pytest

from mdabench.harness import InputError, Method, capacity, load_dataset, predict, run, verify
from mdabench.harness.packing import pack_method
from support import TINY


@pytest.mark.parametrize(
    "start",
    [lambda one: run(datasets=TINY, methods=one), lambda one: predict(TINY, one), verify],
    ids=["run", "predict", "verify"],
)
def test_a_fit_that_cannot_fit_in_memory_is_refused_at_once(start):
    class Greedy(Method):
        def memory(self, mirnas, diseases):
            return 5e15

    with pytest.raises(InputError, match=r"greedy needs about 5000000\.\d GB"):
        start(Greedy)


def test_the_default_number_of_workers_respects_memory():
    class Large(Method):
        def memory(self, mirnas, diseases):
            return 0.6 * capacity.total_memory()

    assert capacity.default_workers([pack_method(Large)], [load_dataset(TINY)]) == 1


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_batch_jobs_memory_limit_counts(tmp_path, monkeypatch, line, file):
    (tmp_path / "own").write_text(f"3:cpu:/job\n{line}\n")
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("1000\n")
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(capacity, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(capacity, "_GROUPS", tmp_path)
    assert capacity.total_memory() == 1000


def test_a_gzip_that_starts_modestly_is_refused_with_its_size(tmp_path):
    start = "".join(f"mir-{n * 7919 % 10007},disease {n * 104729 % 997}\n" for n in range(200_000))
    path = tmp_path / "links.csv.gz"
    path.write_bytes(gzip.compress((start + "a,b\n" * 10_000_000).encode(), 1))
    with pytest.raises(InputError, match=r"holds about [\d,]+ lines"):
        load_dataset(path)
