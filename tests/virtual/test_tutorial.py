"""The code of docs/virtual-registers.md runs as written."""

import re
from pathlib import Path

import pytest

import wavesmith
from tests.virtual.kernels import errors
from wavesmith.cli.main import main
from wavesmith.codeobject.validate import validate_object

PAGE = (Path(__file__).parents[2] / "docs" / "virtual-registers.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S).group(1)


@pytest.fixture(autouse=True)
def gemm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gemm.s").write_text(block("asm"))


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx950"])
def test_the_gemm_agrees_with_numpy(target):
    names = {}
    exec(block("python").replace("gfx942", target), names)
    code = names["code"]
    assert errors(code) == validate_object(code) == []
    assert code.kernels["gemm"].agprs == 64
    assert not re.search(r"v_mov|v_accvgpr_(read|mov)|scratch_(load|store)", code.assembly)


@pytest.mark.parametrize("settings", ["schedule=1, max_vgprs=104", "max_vgprs=48"])
def test_it_stays_right_when_scheduled_or_squeezed(settings):
    Path("gemm.s").write_text(block("asm").replace("gemm:\n", f"gemm:\n.allocate {settings}\n"))
    names = {}
    exec(block("python"), names)
    assert errors(names["code"]) == []
    assert (names["code"].kernels["gemm"].vgpr_spills > 0) == ("48" in settings)


def test_the_command_prints_assembly_that_gives_the_same_code(capfdbinary):
    assert main(re.search(r"^wavesmith (compile .*)", PAGE, re.M).group(1).split()) == 0
    printed = wavesmith.compile(capfdbinary.readouterr().out.decode())
    direct = wavesmith.compile(Path("gemm.s"), "gfx942", defines={"TILES": 4})
    assert printed.disassemble() == direct.disassemble()
