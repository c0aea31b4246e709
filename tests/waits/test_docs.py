"""The examples in docs/waits.md print what the page says."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "waits.md"


def test_examples(capsys):
    examples = re.findall(
        r"```python\n(.*?)```\n\n```text\n(.*?)```", PAGE.read_text("utf-8"), re.S
    )
    assert len(examples) == 2
    for code, output in examples:
        exec(code, {})
        assert capsys.readouterr().out == output
