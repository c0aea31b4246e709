"""`compile --stats`, and a code object in a notebook."""

import json

import pytest
from support.ir import kernel

import wavesmith
from wavesmith.cli.main import main
from wavesmith.codeobject.resources import Occupancy

SMALL = '"amdgpu-flat-work-group-size"="1,256"'
STORE = "  store i32 %t, ptr addrspace(1) %out"
MUCH_LDS = kernel(
    "  store volatile i32 %t, ptr addrspace(3) @tile",
    top="@tile = addrspace(3) global [8192 x i32] poison",
    attributes=SMALL,
)


@pytest.mark.parametrize(
    "text, dynamic_lds, waves, limits",
    [
        (kernel(STORE, attributes=SMALL), 0, 8, []),
        (kernel(STORE, attributes=SMALL), 16384, 4, ["LDS"]),
        (MUCH_LDS, 0, 2, ["LDS"]),
        (
            kernel(STORE, attributes='"amdgpu-flat-work-group-size"="1,768"'),
            0,
            6,
            ["workgroup size"],
        ),
    ],
)
def test_what_limits_occupancy(text, dynamic_lds, waves, limits):
    occupancy = Occupancy(wavesmith.compile(text, "gfx942").kernels["k"], 0, dynamic_lds)
    assert (occupancy.waves, occupancy.limits) == (waves, limits)


def test_stats_as_text_and_json(tmp_path, capsys):
    (tmp_path / "k.ll").write_text(MUCH_LDS.replace("@k(", '@"k\\1B[2J"('))
    command = ["compile", str(tmp_path / "k.ll"), "--target", "gfx942", "--stats"]
    assert main(command) == 0
    *_, row = capsys.readouterr().out.splitlines()
    assert row.split()[-4:] == ["32768", "2/8", "LDS", "k\\x1b[2J"]
    assert main([*command, "--format", "json"]) == 0
    [stats] = json.loads(capsys.readouterr().out)["kernels"]
    [info] = wavesmith.load(tmp_path / "k.hsaco").kernels.values()
    assert (stats["vgprs"], stats["sgprs"], stats["waves"]) == (info.vgprs, info.sgprs, 2)


def test_stats_stay_out_of_printed_assembly(tmp_path, capfd):
    (tmp_path / "k.ll").write_text(kernel(STORE))
    assert (
        main(["compile", str(tmp_path / "k.ll"), "-mcpu=gfx942", "--stats", "-S", "-o", "-"]) == 0
    )
    printed = capfd.readouterr()
    assert "VGPRs" in printed.err and "VGPRs" not in printed.out


def test_a_notebook_shows_names_as_text():
    code = wavesmith.compile(kernel(STORE).replace("@k(", '@"<b>k"('), "gfx1100")
    page = code._repr_html_()
    assert "<td>&lt;b&gt;k</td>" in page and "<b>k" not in page
    assert "<td>16/16</td>" in page and "s_endpgm" in page
