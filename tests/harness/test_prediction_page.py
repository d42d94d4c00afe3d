"""predictions.html, driven in headless Chromium."""

from dataclasses import replace

import pandas as pd

from mdabench.harness import Dataset, load_dataset, predict
from support import TINY

MARKUP = '</script><img src=x onerror=alert(1)> "$data" & more'


def test_the_page_shows_each_list_and_keeps_names_as_text(browser, tmp_path):
    links = [("a", MARKUP), ("b", MARKUP), ("a", "gout"), ("c", "gout"), ("<b>d", "flu")]
    later = Dataset.from_pairs([("c", MARKUP)])
    table = predict(Dataset.from_pairs(links), "katz", evidence=later, out=tmp_path).table

    page, trouble = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda one: one.url.endswith("/predictions.html") or trouble.append(one.url))
    page.goto((tmp_path / "predictions.html").as_uri())

    for subject, rows in table.groupby("list"):
        page.select_option("#lists", label=subject)
        assert page.text_content("h1") == subject
        assert page.locator("td.name").all_text_contents() == list(rows.mirna)
        assert page.locator(".status").all_text_contents() == list(rows.status)
    assert page.text_content(".alert:last-of-type, .alert").startswith("Unchecked")

    page.fill("#filter", "ONERROR")
    assert page.locator(".tiles strong").all_text_contents() == ["1 of 2", "1.0 of 2", "1.0 of 2"]
    assert page.locator("svg .end title").all_text_contents() == ["c", MARKUP]
    assert "gout" in page.locator("svg .disease title").all_text_contents()
    page.locator("td.name").first.click()
    page.keyboard.press("ArrowDown")
    assert page.text_content("#detail h2") == f"<b>d and {MARKUP}"
    page.close()
    assert trouble == []


def test_both_tables_say_that_the_data_leak(tmp_path):
    predict(replace(load_dataset(TINY), exposes_links=True), "katz", top=1, out=tmp_path)
    for name in ("predictions.csv", "predictions-summary.csv"):
        assert set(pd.read_csv(tmp_path / name)["dataset"]) == {"in-memory (LEAKING)"}
