"""Users' models: the format, the commands, and `--model`."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import wavesmith
from wavesmith.cli.main import main
from wavesmith.demo.cases import source
from wavesmith.files import read_text
from wavesmith.model import reader
from wavesmith.model.plain import check_model, operand_latency, resolve_instruction

VERSION1 = Path(__file__).with_name("version1.toml")
TOY = VERSION1.read_text()
DEMO = Path(wavesmith.__file__).parent / "demo/kernels.ll"
KERNEL = """define amdgpu_kernel void @k(ptr addrspace(1) %p, float %x) {
  %y = call float @llvm.amdgcn.rcp.f32(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}
"""
OURS = 'version = 1\ninclude = "gfx942"\n'


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return str(folder / name)


def test_version_1(capsys):
    assert main(["model", "check", str(VERSION1)]) == 0
    assert "complete (4 covered, 2 unsupported, 1 no-data)" in capsys.readouterr().out


def test_an_override_beats_own_writes_which_beat_the_class():
    answers = [resolve_instruction(tomllib.loads(TOY), name) for name in ("LOAD8", "ADD", "MUL")]
    assert [(answer["rule"], answer["latency"]) for answer in answers] == [
        ("override loads", 9),
        ("its own write list", 2),
        ("class mapping IA", 4),
    ]


@pytest.mark.parametrize(
    "producer, def_index, src_index, cycles",
    [("MAD", 0, 0, 4), ("MAD", 1, 0, 2), ("MUL", 0, 1, 1), ("ADD", 0, 1, 0), ("LOAD8", 0, 1, 9)],
)
def test_operand_latency(producer, def_index, src_index, cycles):
    assert operand_latency(tomllib.loads(TOY), producer, def_index, "MAD", src_index) == cycles


@pytest.mark.parametrize(
    "old, new, kind, subject",
    [
        ("[overrides]", '[overrides]\nb = { match = ["*8"], writes = [] }', "overlap", "LOAD8"),
        ('"LOAD*"', '"LOAD*", "STORE*"', "no-match", "override loads"),
        (
            "[classes]",
            '[classes]\nb = { match = ["IB", "IB2"], writes = [] }\nIB.writes = []',
            "mapped-twice",
            "IB",
        ),
        ('latency = 2, source = "estimate"', "latency = 2", "no-source", "writes.quick"),
        (
            '2, source = "estimate" }\nload',
            '2, source.latency = "x" }\nload',
            "no-source",
            "writes.slow",
        ),
        ('["slow", "quick"]', '["slow", "quik"]', "uncovered", "MAD"),
    ],
)
def test_faults(old, new, kind, subject):
    findings = check_model(tomllib.loads(TOY.replace(old, new)))
    assert [finding[:3] for finding in findings] == [("error", kind, subject)]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "starts with `version = 1`"),
        ("version = 2", "format version 2"),
        ("version = 1\n[writes\n", "m.toml:2: bad TOML"),
        ("version = 1", "no target and no instructions"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ('version = 1\ninclude = "m.toml"', "cycle"),
        ('version = 1\ninclude = "gfx9"', "cannot include"),
        (TOY.replace("latency = 2", "Latency = 2"), "did you mean latency"),
        (TOY.replace("latency = 2", "latency = -2"), "writes.quick.latency must be"),
        (TOY.replace("latency = 2", "latency = 2.5"), "writes.quick.latency must be"),
        (TOY.replace('"load_latency"', '"load"'), "not in [machine]"),
        (TOY.replace('"", "late"', '"early"'), "not in [reads]"),
    ],
    ids=lambda value: value[-20:],
)
def test_unusable(text, message, tmp_path, capsys):
    assert main(["model", "check", write(tmp_path, "m.toml", text)]) == 2
    assert message in capsys.readouterr().err


def test_a_file_saved_on_windows(tmp_path):
    text = "\ufeff" + TOY.replace("\n", "\r\n").replace(" = ", "\t=\t")
    assert main(["model", "check", write(tmp_path, "M.TOML", text)]) == 0


def test_show_takes_the_assembly_s_spelling(capsys):
    assert main(["model", "show", "V_ADD_NC_U32", "--target", "gfx1100", "--format", "json"]) == 0
    answers = json.loads(capsys.readouterr().out)["instructions"]
    assert "v_add_u32_e32" in [answer["name"] for answer in answers]
    assert {(each["rule"], each["latency"]) for each in answers} == {("class mapping 32Bit", 5)}


@pytest.mark.parametrize("suffix", ["ll", "hsaco"])
@pytest.mark.parametrize("dropped, status", [("Trans64", 0), ("Trans32", 1)])
def test_an_incomplete_model_may_cover_a_kernel(dropped, status, suffix, tmp_path, capsys):
    model = write(tmp_path, "m.toml", f"{OURS}classes.{dropped} = false")
    write(tmp_path, "k.ll", KERNEL)
    (tmp_path / "k.hsaco").write_bytes(bytes(wavesmith.compile(KERNEL, "gfx942")))
    assert main(["model", "check", model]) == 1
    capsys.readouterr()
    assert main(["model", "check", model, "--kernels", str(tmp_path / f"k.{suffix}")]) == status
    assert ("v_rcp_f32" in capsys.readouterr().out) == bool(status)


def test_the_manual_s_examples(tmp_path):
    page = (Path(__file__).parents[2] / "docs/models.md").read_text()
    for text in re.findall(r"```toml\n(.*?)```", page, re.S):
        assert main(["model", "check", write(tmp_path, "m.toml", text)]) == 0
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(example, {})


@pytest.mark.parametrize("rule", ["classes.Trans32 = false", 'unsupported = ["v_rcp_f32"]'])
def test_a_compile_refuses_what_the_model_cannot_time(rule, tmp_path, capsys):
    model, kernel = write(tmp_path, "m.toml", OURS + rule), write(tmp_path, "k.ll", KERNEL)
    with pytest.raises(wavesmith.Unsupported, match="line 2: .*cannot time v_rcp_f32"):
        wavesmith.compile(KERNEL, "gfx942", model=model)
    assert main(["compile", kernel, "--target", "gfx942", "--model", model]) == 2
    assert "k.ll:2: " in capsys.readouterr().err and not (tmp_path / "k.hsaco").exists()


def test_a_compile_follows_the_model_as_it_is_edited(tmp_path):
    model = write(tmp_path, "m.toml", OURS)
    shipped = bytes(wavesmith.compile(DEMO, "gfx942"))
    assert bytes(wavesmith.compile(DEMO, "gfx942", model=model)) == shipped
    write(tmp_path, "m.toml", OURS + 'writes.valu = { resource = "valu", latency = 500 }')
    assert bytes(wavesmith.compile(DEMO, "gfx942", model=model)) != shipped
    with pytest.raises(wavesmith.InputError, match="for gfx942, not gfx1100"):
        wavesmith.compile(DEMO, "gfx1100", model=model)


def test_a_compile_reads_its_model_once(tmp_path, monkeypatch):
    path, read = tmp_path / "mine.toml", []
    path.write_text('version = 1\ninclude = "gfx1100"\n')
    monkeypatch.setattr(reader, "read_text", lambda *args: read.append(args[0]) or read_text(*args))
    assert len(wavesmith.compile(source(), "gfx1100", model=path).kernels) == 4
    assert read.count(str(path)) == 1
