"""Imports point the way that docs/architecture.md says."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "wavesmith"


def rows_by_folder():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.M)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)`", cell)}


def imported_folders(path):
    """Imports inside functions, and those for the type checker alone, count too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if found := re.match(r"wavesmith\.(\w+)", prefix + alias.name):
                    yield found[1]


def test_a_folder_imports_only_from_the_rows_above_it():
    rows = rows_by_folder()
    folders = {path: path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    folders = {path: Path(name).stem for path, name in folders.items() if name[0] != "_"}
    assert set(folders.values()) == set(rows)
    upward = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path, own in sorted(folders.items())
        for other in imported_folders(path)
        if other != own and rows[other] >= rows[own]
    ]
    assert upward == []
