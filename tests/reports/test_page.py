"""The page, driven in headless Chromium."""

import re
from itertools import product

import pandas as pd
import pytest

from mdabench.harness import Results, run
from mdabench.harness.spreadsheet import read_csv
from mdabench.reports.page import Page
from support import TINY

READ_TABLE = """rows => rows.map(row => [
    row.querySelector('.label').textContent,
    Object.fromEntries([...row.querySelectorAll('[data-measure]')].map(
        cell => [cell.dataset.measure, cell.querySelector('.mean').textContent]))])"""


@pytest.fixture
def visit(browser):
    """Opens a folder's page. Any message, error, dialog or request then fails the test."""
    page, trouble = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda one: one.url.endswith("/index.html") or trouble.append(one.url))
    yield lambda folder: (page.goto((folder / "index.html").as_uri()), page)[1]
    page.close()
    assert trouble == []


def table(page):
    return dict(page.locator("#leaderboard tbody tr:not(.failed)").evaluate_all(READ_TABLE))


def choose(page, **choices):
    for name, value in choices.items():
        page.select_option(f"select[name={name}]", value)


def test_every_view_shows_the_means_of_metrics_csv(visit, stored_run):
    metrics = read_csv(stored_run / "metrics.csv", {"value": float})
    means = metrics.groupby(["dataset", "protocol", "negatives", "metric", "method"])[
        "value"
    ].mean()
    page = visit(stored_run)
    page.check("#every-metric")
    seen = set()
    for view in product(*means.index.levels[:3]):
        dataset, protocol, negatives = view
        choose(page, dataset=f"{dataset} (generated data)", protocol=protocol, negatives=negatives)
        shown = table(page)
        assert means[view]["aupr"][list(shown)].round(9).is_monotonic_decreasing
        assert page.inner_text("h1").startswith(f"{next(iter(shown))} leads on")
        for method, cells in shown.items():
            for measure, text in cells.items():
                key = (dataset, protocol, *measure.split("/"), method)
                assert float(text) == pytest.approx(means[key], abs=0.0005001)
                seen.add(key)
    assert seen == set(means.index)


def test_sorting_by_a_metric_by_name_and_in_reverse(visit, stored_run):
    page = visit(stored_run)
    for key in ("degree-matched/auc", "all/disease_auc"):
        for descending in (True, False):
            page.click(f'[data-sort="{key}"]')
            values = [float(cells[key]) for cells in table(page).values()]
            assert values == sorted(values, reverse=descending) != values[::-1]
    page.click('[data-sort="name"]')
    names = [name for name in table(page) if name[0].isalpha()]
    assert names == sorted(names)
    choose(page, measure="all/f1")
    assert "not tested" in page.inner_text("#answer")
    page.reload()
    assert page.inner_text("h1").endswith("leads on F1.")


def test_marks_and_the_matrix_agree_with_comparisons_csv(visit, stored_run):
    tests = read_csv(stored_run / "comparisons.csv", {"difference": float})
    tests = tests.query("dataset == 'set_1 </script>' and protocol == 'pair-wise'")
    tests = tests.query("negatives == 'all' and metric == 'auc'")
    page = visit(stored_run)
    choose(page, measure="all/auc")
    methods = list(table(page))
    marks = page.locator('[data-measure="all/auc"] .mark').all_text_contents()
    significant = tests.query("family == 'degree' and significant == 'True'")
    expected = {one.method: "▲▼"[one.difference < 0] for one in significant.itertuples()}
    assert {one: mark for one, mark in zip(methods, marks, strict=True) if mark} == expected
    assert set(expected.values()) == {"▲", "▼"}
    cells = page.locator("#pairs tbody td").evaluate_all(
        "cells => cells.map(cell => [cell.textContent, cell.className])"
    )
    cell_of = dict(zip(product(methods, methods), cells, strict=True))
    for one in tests.query("family == 'all-pairs'").itertuples():
        for sign, pair in ((1, (one.method, one.against)), (-1, (one.against, one.method))):
            text, look = cell_of[pair]
            value = float(text.replace("\N{MINUS SIGN}", "-"))
            assert value == pytest.approx(sign * one.difference, abs=0.00051)
            assert (look == "significant") == (one.significant == "True")


def test_names_stay_text_and_failures_and_leaks_are_in_view(visit, stored_run, awkward_names):
    page = visit(stored_run)
    assert set(table(page)) == {"degree", *awkward_names}
    assert page.locator("script").count() == 2
    answer = page.inner_text("#answer")
    assert "broken failed. RuntimeError: <b>singular</b>" in answer
    assert "Not real data" in answer
    assert "LEAKING" not in answer
    choose(page, dataset="open (LEAKING) (generated data)")
    assert "These figures are inflated" in page.inner_text("#answer")
    board = Results.load(stored_run).boards[2]
    assert board.facts["folds_fingerprint"] in page.inner_text("#provenance")


def test_charts_draw_every_method_and_fit_a_phone(visit, stored_run):
    page = visit(stored_run)
    for chart in ("roc", "precision-recall", "by-row-degree", "by-column-degree"):
        assert page.locator(f"#{chart} polyline").count() == 5
    assert page.locator("#spread circle").count() == 5 * 10
    assert page.locator("#time circle").count() == 5
    curve = page.locator('#roc [data-method="degree"] polyline')
    before = curve.get_attribute("stroke")
    page.click('#legend [data-method="degree"]')
    assert curve.get_attribute("stroke") != before
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_several_data_sets_get_a_critical_difference_diagram(visit, three_datasets, tmp_path):
    Page().write(three_datasets, tmp_path)
    page = visit(tmp_path)
    assert page.locator("#ranks circle").count() == 4
    assert "Friedman" in page.inner_text("#ranks")


def test_undefined_measures_overlapping_folds_and_an_empty_board(visit, tmp_path):
    results = run(datasets=TINY, protocols=["both-cold", "temporal", "pair-wise"], folds=3, jobs=1)
    emptied = results.record["boards"][2]
    emptied |= {"counts": [], "methods": {"degree": {"failure": "timed out", "failed_fits": 3}}}
    results.record["settings"]["rank_by"] = "auc_warm"
    metrics = pd.DataFrame(results.metrics.query("protocol != 'pair-wise'"))
    Page().write(Results(results.record, metrics, results.details), tmp_path)
    page = visit(tmp_path)
    for protocol, words in {
        "both-cold": "undefined, so no method leads",
        "temporal": "These folds overlap",
        "pair-wise": "No method finished",
    }.items():
        choose(page, protocol=protocol)
        assert words in page.inner_text("#answer")
        drawn = page.inner_html("main").replace(" undefined", "", 2)
        assert not re.search("NaN|undefined|Infinity|null", drawn)
