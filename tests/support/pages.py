"""The examples in the manual."""

import re
import runpy
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


def run_examples(page, folder):
    """Runs a page's Python as one script, from a file, and gives its variables."""
    script = folder / "example.py"
    script.write_text("\n".join(examples(page, "python")), "utf-8")
    return runpy.run_path(str(script))
