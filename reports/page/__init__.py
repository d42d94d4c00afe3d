"""index.html: one self-contained file. Python embeds the numbers, and the browser draws them."""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template

from mdabench.harness import Report, Results
from mdabench.reports.page.content import content

_SCRIPTS = ("elements.js", "plot.js", "charts.js", "tables.js", "app.js")


class Page(Report):
    """The leaderboards as an interactive page, index.html."""

    def write(self, results: Results, folder: Path) -> None:
        data = json.dumps(content(results), separators=(",", ":"), allow_nan=False)
        script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
        page = Template(_asset("page.html")).substitute(
            style=_asset("page.css"),
            data=data.replace("<", "\\u003c"),  # No name can then close the element.
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        (folder / "index.html").write_text(page, encoding="utf-8")


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
