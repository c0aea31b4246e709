"""Render a report as one HTML page that needs no other file and no network.

Jinja2 writes the summary and the tables, and escapes all that it is given. The listings and the
drawings are made in the browser from the report's JSON, and only as far as they are in view. The
scripts put text into the page through `textContent` alone, and the page's policy lets no other
script run.
"""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from wavesmith.report import summary, tables
from wavesmith.report.code import KINDS

if TYPE_CHECKING:
    from wavesmith.report.explain import Report

_SCRIPTS = ("listing", "chart", "graph", "inspector", "panes", "passes", "main")


def render_page(report: Report) -> str:
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return _template().render(
        report=report,
        # In JSON a `<` can only be inside a string, where this spelling cannot end the element.
        data=report.to_json().replace("<", "\\u003c"),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        tables=[tables.Tables(report, number) for number in range(len(report.views))],
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.globals |= {"KINDS": KINDS, "holders": summary.holders}
    return environment.get_template("page.html")
