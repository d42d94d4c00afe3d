"""Untidy files are read right, and what is ambiguous or wrong is refused with its cause."""

import gzip
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from layouts import load, named_links, toml
from mdabench.harness import Experiment, InputError, load_dataset
from support import cli

LINKS = [(1, 1), (1, 2), (2, 1), (3, 2), (3, 3), (2, 3)]
DISEASES = {1: "Lung Neoplasms", 2: "Asthma", 3: "Stroke"}
EXPECTED = {(f"hsa-mir-{row}", DISEASES[column].casefold()) for row, column in LINKS}


def rows(pattern):
    """A line for each link, from its names m and d, or its numbers i and j."""
    return "".join(
        pattern.format(m=f"hsa-mir-{i}", d=DISEASES[j], i=i, j=j) + "\n" for i, j in LINKS
    )


PAIRS = rows("{m},{d}")
MATRIX = ",Lung Neoplasms,Asthma,Stroke\nhsa-mir-1,1,1,0\nhsa-mir-2,1,0,1\nhsa-mir-3,0,1,1\n"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read(tmp_path):
    def read(text, settings="", encoding="utf-8"):
        (tmp_path / "links.csv").write_text(text, encoding)
        return load(f"links.csv[{settings}]")

    return read


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("0,1\n" + PAIRS, ""),
        ("regulator,outcome\n" + PAIRS, ""),
        ("# exported\nsep=,\nmiRNA,disease\n" + PAIRS + "miRNA,disease\n" + PAIRS, ""),
        (PAIRS.replace("\n", ",,\r"), ""),
        (PAIRS.replace("-", "\N{NON-BREAKING HYPHEN}", 3), ""),
        (PAIRS.replace("-", "."), ""),
        (rows("{d}|{m}"), ""),
        (rows("'{m}'\t['{d}']"), ""),
        ("RNA type,RNA symbol,disease class,disease\n" + rows("miRNA,{m},cancer,{d}"), ""),
        (rows("{m},{d},yes") + "hsa-mir-1,Stroke,no\n", ""),
        (rows("{m},{d},TRUE") + "hsa-mir-1,Stroke,FALSE\n", ""),
        (rows("{m},{d},0.7") + "hsa-mir-1,Stroke,-1\n", "link_if=positive"),
        ("miRNA,disease,ok\n" + rows("{m},{d},1") + "hsa-mir-1,Stroke,0\n", "label_column=ok"),
        ("miRNA,disease,cited\n" + rows("{m},{d},0"), "label_column=false"),
        (PAIRS + "hsa-mir-1,NA\n", "missing=ignore"),
        ("code\tPMID\tmiRNA\tdisease\tdescription\n" + rows('x\t1234567\t{m}\t{d}\t"a'), ""),
        (MATRIX.replace(",0", ","), ""),
        (MATRIX.replace("1,1,0", "1,1,NaN"), "missing=ignore"),
    ],
)
def test_read_right(read, text, settings):
    assert named_links(read(text, settings)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("miRNA,disease\n", "no rows below its header"),
        (PAIRS + "hsa-mir-4,Carcinoma, Renal\n", "line 7: has 3 cells where 2 are expected"),
        (PAIRS + "hsa-mir-4,\n", "line 7, column 2: has no value.*missing=ignore"),
        (PAIRS + "#REF!,Stroke\n", "line 7, column 1: has no value"),
        ("miRNA,disease\n#REF!,Stroke\n" + PAIRS, "line 2, column 1: has no value"),
        (PAIRS + "Asthma,hsa-mir-4\n", "line 7, column 2: .* is a miRNA among the diseases"),
        (PAIRS + "Total,6\n", "line 7, column 1: 'Total' is a summary"),
        (PAIRS + "hsa-mir-4;hsa-mir-5,Stroke\n", "line 7, column 1: .* lists several miRNAs"),
        (PAIRS + 'hsa-mir-4,"Stroke\n' + PAIRS, "line 7: opens a quote"),
        (rows("{m}\t{d}\tx") + 'hsa-mir-4\t"Heart\nFailure"\tx\n', "line 8.*stray quote"),
        (rows("{m},{d},1") + "hsa-mir-1,Asthma,0\n", "line 7: .* but a link in line 2"),
        (rows("{m},{d},1") + "hsa-mir-1,Stroke,-1\n", "line 7, column 3: .*link_if=nonzero"),
        ("miRNA,disease,ok\n" + rows("{m},{d},no"), "may say which pairs.*label_column=3"),
        ("miRNA,label\n" + rows("{m},1"), "needs two columns of entities"),
        (PAIRS + "hsa-mir-4,Stroke; Asthma\n", "line 7, column 2: .* lists several"),
        ("".join(f'hsa-mir-{n},"Gout, Flu"\n' for n in range(12)), "line 1, .* lists several"),
        ("miRNA\tdisease\nmir-1\tGout\tFlu\nmir-2\tFlu\n", "column 3 .* goes on with the names"),
        (rows("{m},hsa-let-7a"), "miRNAs on both sides"),
        (rows("{i},{j}"), "nothing says which side.*first=mirnas"),
        ("0,1\n" + rows("{i},{j}"), "line 1: cannot tell whether .* header=true"),
        ("Results\nleft,right\n" + rows("A{i},B{j}"), "line 2: cannot tell whether"),
        ("miRNA,disease\nsee 1,2\n" + rows("{i},{j}") * 4, "line 2, column 1: .* whole number"),
        (MATRIX.replace("1,1,0", "1,1,NaN"), "line 2, column 4: is empty or NaN"),
        (MATRIX + "hsa-mir-4,1,0\n", "line 5: has 3 cells"),
        (MATRIX + "Total,1,1,1\n", "'Total' is a summary"),
    ],
)
def test_refused_with_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"links.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_takes_a_setting(read, encoding):
    text = PAIRS.replace("Stroke", "Sjögren")
    with pytest.raises(InputError, match=f"not UTF-8.*encoding={encoding}"):
        read(text, encoding=encoding)
    assert "Sjögren" in read(text, f"encoding={encoding}", encoding).diseases.names


@pytest.fixture
def numbered(tmp_path):
    def numbered(diseases, links=None, **settings):
        (tmp_path / "links.csv").write_text(links or "miRNA,disease\n" + rows("{i},{j}"))
        (tmp_path / "mirnas.txt").write_text("hsa-mir-1\nhsa-mir-2\nhsa-mir-3\n")
        (tmp_path / "diseases.txt").write_text(diseases)
        lists = {"mirnas__names": "mirnas.txt", "diseases__names": {"path": "diseases.txt"}}
        lists["diseases__names"] |= settings
        return load(toml(tmp_path / "data.toml", links="links.csv", **lists))

    return numbered


@pytest.mark.parametrize(
    "diseases",
    [
        "Lung Neoplasms\nAsthma\nStroke\n",
        "Table S2. Diseases\n\nName of the disease\nLung Neoplasms\nAsthma\nStroke\n",
        "1 Lung Neoplasms\n2 Asthma\n3 Stroke\n",
        "3\tStroke\n1\tLung Neoplasms\n2\tAsthma\n",
        "id,disease,links\n3,Stroke,2\n1,Lung Neoplasms,2\n2,Asthma,2\n",
        ",0\n0,Lung Neoplasms\n1,Asthma\n2,Stroke\n",
    ],
)
def test_name_lists(numbered, diseases):
    assert named_links(numbered(diseases)) == EXPECTED


def test_a_list_whose_heading_looks_like_a_name_shifts_nothing(numbered):
    diseases = "Human diseases\nLung Neoplasms\nAsthma\nStroke\n"
    with pytest.raises(InputError, match="'Human diseases' may be that list's heading"):
        numbered(diseases)
    assert named_links(numbered(diseases, header=True)) == EXPECTED


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ("miRNA,disease\n1,1\n2,1\n1,2\n", "could count from 0 or from 1.*base=0"),
        ("miRNA,disease\n1,1\n3,1\n1,9\n", "holds the number 9"),
        ("1,0,1,0\n0,1,1,0\n1,1,0,1\n", "3 and 4 entities.*mirnas.txt 3 and diseases.txt 3"),
    ],
)
def test_numbers_that_do_not_fit_their_lists(numbered, links, message):
    with pytest.raises(InputError, match=message):
        numbered("Lung Neoplasms\nAsthma\nStroke\n", links)


def test_dates(read, tmp_path):
    text = "miRNA,disease,pmid\n" + rows("{m},{d},1000000{i}") + 'hsa-mir-1,Asthma,"9,000,000"\n'
    # Links are in order of name: mir-1 with Asthma is the first.
    assert read(text).dates.tolist() == [
        9_000_000,
        10_000_001,
        *[10_000_002] * 2,
        *[10_000_003] * 2,
    ]
    (tmp_path / "years.csv").write_text("PMID,Year\n10000001,2001\n10000002,2005\n")
    with pytest.raises(InputError, match=r"2 links have no .*missing=ignore"):
        load(toml(tmp_path / "data.toml", links="links.csv", dates="years.csv"))
    dates = {"path": "years.csv", "missing": "ignore"}
    data = load(toml(tmp_path / "data.toml", links="links.csv", dates=dates))
    assert data.dates.tolist() == [2001, 2001, 2005, 2005]


def test_a_day_with_two_meanings_is_not_guessed(read):
    text = "miRNA,disease,date\n" + rows("{m},{d},0{i}/0{j}/2020")
    assert read(text).dates is None
    with pytest.raises(InputError, match="such as 2024-01-31"):
        read(text, "date_column=date")


def test_a_year_among_days_is_its_last_day(read):
    text = "miRNA,disease,date\n" + rows("{m},{d},2020-0{i}-15").replace("2020-01-15", "2020")
    assert read(text).dates.tolist() == [*[20201231] * 2, *[20200215] * 2, *[20200315] * 2]


@pytest.mark.parametrize(
    ("last_year", "message"),
    [
        ("", r"links\.csv: .*2 links have no .*hsa-mir-2.*missing=ignore"),
        ("2003", r"33% of the links share the latest date"),
    ],
)
def test_temporal_says_why_a_files_dates_do_not_serve(read, last_year, message):
    years = ["2001", "2002", last_year, "2001", last_year, "2001"]
    read("miRNA,disease,year\n" + "\n".join(map("{},{}".format, PAIRS.splitlines(), years)))
    (contest,) = Experiment(datasets="links.csv", protocols="temporal", folds=2).contests()
    with pytest.raises(InputError, match=message):
        _ = contest.folds


def test_pickles_are_not_read(tmp_path):
    np.save("objects.npy", np.array([["hsa-mir-1", "Asthma"]], dtype=object))
    for name in ("links.pkl", "renamed.npy"):
        (tmp_path / name).write_bytes(pickle.dumps([1]))
    for name in ("objects.npy", "links.pkl", "renamed.npy"):
        with pytest.raises(InputError, match="holds a pickle"):
            load(name)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "npy", "npz", "mat", "csv.gz"])
def test_a_damaged_file_is_bad_input(tmp_path, suffix):
    (tmp_path / f"links.{suffix}").write_text(PAIRS)
    with pytest.raises(InputError, match=f"links.{suffix}: "):
        load(f"links.{suffix}")


def test_several_sheets_or_variables_need_a_choice():
    pairs = pd.DataFrame(sorted(EXPECTED))
    with pd.ExcelWriter("links.xlsx", engine="xlsxwriter") as book:
        pairs[:2].to_excel(book, sheet_name="some", index=False)
        pairs.to_excel(book, sheet_name="all", index=False)
    io.savemat("links.mat", {"some": pairs[:2].to_numpy(object), "all": pairs.to_numpy(object)})
    for name, setting in (("links.xlsx", "sheet"), ("links.mat", "variable")):
        with pytest.raises(InputError, match=f"holds some, all. Choose one with {setting}="):
            load(name)
        assert named_links(load(f"{name}[{setting}=all]")) == EXPECTED


def test_small_files_that_unpack_past_the_limits_are_refused_with_the_estimate(tmp_path):
    (tmp_path / "long.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 1_000_000) * 100)
    (tmp_path / "fat.csv.gz").write_bytes(
        gzip.compress((b"a," + b"b" * 99_997 + b"\n") * 50) * 2000
    )
    (tmp_path / "wide.csv.gz").write_bytes(gzip.compress((b"0," * 30_000 + b"1\n") * 20))
    (tmp_path / "pairs.csv").write_text("".join(f"hsa-mir-{n},D{n}\n" for n in range(15_000)))
    sparse.save_npz("sparse.npz", sparse.eye_array(15_000, format="csr"))
    io.savemat("sparse.mat", {"A": sparse.eye_array(15_000, format="csc")}, do_compression=True)
    with zipfile.ZipFile("sheet.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:ALL900000"/>')
    for name, estimate in {
        "long.csv.gz": r"about [\d,]{10,11} lines.*past the limit of 10,000,000 lines",
        "fat.csv.gz": r"(9|10)\.\d GB of text",
        "wide.csv.gz": "past the limit of 20,000 a side.*7.2 GB",
        "pairs.csv": "15,000 x 15,000 entities.*1.8 GB",
        "sparse.npz": "15,000 x 15,000 entities.*1.8 GB",
        "sparse.mat": "15,000 x 15,000 entities.*1.8 GB",
        "sheet.xlsx": "900,000 x 1,000 cells",
    }.items():
        with pytest.raises(InputError, match=estimate):
            load_dataset(name)


def test_an_edited_file_is_read_again(tmp_path):
    described = toml(tmp_path / "data.toml", links="links.csv")
    for text, count in ((PAIRS, 6), (PAIRS + "hsa-mir-9,Stroke\n", 7)):
        (tmp_path / "links.csv").write_text(text)
        assert len(load_dataset(described).links) == count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('link = "links.csv"', "Did you mean 'links'"),
        ('links = "absent.csv"', "There is no file absent.csv"),
        ('links = {path = "links.csv", base = 2}', "base=2 is not valid"),
        ("links = ", "data.toml: Invalid value"),
        ('links = "links.csv"\nmirnas.similarities.f.recipe = "misim"', "basis for MISIM"),
    ],
)
def test_mistakes_in_a_description(tmp_path, text, message):
    (tmp_path / "links.csv").write_text(PAIRS)
    (tmp_path / "data.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_dataset("data.toml")


def test_the_command_line_exits_with_2(tmp_path):
    (tmp_path / "links.csv").write_text(PAIRS + "hsa-mir-4,\n")
    done = cli("inspect", "links.csv")
    assert done.returncode == 2
    assert "links.csv, line 7, column 2" in done.stderr
    assert "Traceback" not in done.stderr
