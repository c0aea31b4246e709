"""The examples in docs/advisor.md run, and it names every feature."""

import re
from pathlib import Path

from support.pressured_kernels import mixing_loop

from wavesmith.advisor.observation import tensor_specs
from wavesmith.cli.main import main

PAGE = (Path(__file__).parents[2] / "docs/advisor.md").read_text()


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("k.ll").write_text(mixing_loop(12, 5))
    assert main("advisor log k.ll --target gfx1100 --max-vgprs 24 -o k.log".split()) == 0
    scope = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.S):
        exec(example, scope)
    assert scope["code"].kernels["k"].vgprs <= 24 and "\nk 0 " in capsys.readouterr().out


def test_every_feature_is_described():
    assert [spec.name for spec in tensor_specs(33) if f"`{spec.name}`" not in PAGE] == []
