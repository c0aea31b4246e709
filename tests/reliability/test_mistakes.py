"""The slips that users make get a message, and cost them no file."""

from pathlib import Path

import numpy as np
import pytest
from support.bundles import make_bundle
from support.ir import mapping

import wavesmith
from wavesmith.cli.main import main

TEXT = mapping("%r = add i32 %x, 1", attributes='"target-cpu"="gfx942"')


@pytest.fixture(autouse=True)
def code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = wavesmith.compile(TEXT)
    Path("k.ll").write_text(TEXT)
    Path("k.s").write_text(code.assembly)
    Path("k.hsaco").write_bytes(bytes(code))
    Path("empty.hsaco").touch()
    return code


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check k.hsaco k.s -o ./k.s", "would overwrite an input"),
        ("disasm k.hsaco -o k.hsaco", "would overwrite an input"),
        ("uniformity k.ll -o k.ll", "would overwrite an input"),
        ("compile k.hsaco -o other.hsaco", "a compiled object"),
        ("check empty.hsaco --target gfx942", "is empty"),
        ("run k.hsaco --grid 1 null", "they are global_buffer, global_buffer"),
    ],
)
def test_commands(command, message, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_output_named_as_assembly_is_assembly(code):
    assert main(["compile", "k.ll", "-o", "a.s"]) == 0
    assert main(["compile", "k.ll", "-o", "b.s", "-filetype=obj", "-march=amdgcn"]) == 0
    assert (Path("a.s").read_text(), Path("b.s").read_bytes()) == (code.assembly, bytes(code))


@pytest.mark.parametrize("command", ["compile", "explain", "run --grid 1"])
def test_a_macro_reaches_assembly_too(command, code, capsys):
    Path("n.s").write_text(f'.if N == 16 && M == 1\n.error "both are set"\n.endif\n{code.assembly}')
    assert main([*command.split(), "n.s", "-D", "N=0x10", "-DM", "-DTYPE=float"]) == 2
    assert "both are set" in capsys.readouterr().err


def test_a_bundle_runs_by_its_target(code, capsys):
    codes = (code, wavesmith.compile(TEXT, "gfx90a"))
    entries = {f"hipv4-amdgcn-amd-amdhsa--{each.target.id}": bytes(each) for each in codes}
    Path("k.co").write_bytes(make_bundle(entries))
    command = "run k.co --grid 1 zeros:i32:4 zeros:i32:4".split()
    assert main(command) == 2
    assert "needs a --target" in capsys.readouterr().err
    assert main([*command, "--target", "gfx90a"]) == 0
    assert "emulated gfx90a" in capsys.readouterr().out


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"wavesmith {wavesmith.__version__}\n"


@pytest.mark.parametrize("function", ["compile", "check", "fix", "explain"])
def test_a_files_name_in_place_of_its_text(function):
    with pytest.raises(wavesmith.InputError, match=r"pass Path\('k.s'\)"):
        getattr(wavesmith, function)("k.s")


def test_one_folder_in_place_of_a_list(code):
    Path("inc").mkdir()
    Path("k.s").rename("inc/k.s")
    text = '.include "k.s"\n'
    assert bytes(wavesmith.compile(text, "gfx942", include_dirs="inc")) == bytes(code)
    assert wavesmith.check(text, "gfx942", include_dirs=Path("inc")) == []


def test_options_of_other_types(code):
    assert bytes(wavesmith.compile(TEXT, max_vgprs=np.int64(64))) == bytes(code)
    with pytest.raises(wavesmith.InputError, match="such as 'gfx942'"):
        wavesmith.compile(TEXT, 942)
    with pytest.raises(wavesmith.InputError, match="such as print"):
        wavesmith.run(code, "k", 1, trace=True)
    with pytest.raises(TypeError, match="agianst"):
        wavesmith.explain(code, agianst=code)
