"""The MIR referee notices what is missing, and nothing else."""

import pytest
from waits.snippets import parse

from bench.mir_referee import examine, referee
from wavesmith.isa.target import find_target

pytestmark = pytest.mark.needs("llc-22", "llvm-mc-22")

CODE = """.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v1, v0, s[0:1]
    global_load_dword v2, v0, s[0:1]
    s_waitcnt vmcnt(1)
    v_rcp_f32 v1, v1
    s_nop 0
    v_pk_add_f16 v1, v1, v1
    v_mov_b32 v3, v1
    s_endpgm
"""


def report(tmp_path, text, stripped=False):
    path = tmp_path / "k.s"
    path.write_text(text)
    return examine(path, stripped)


def test_documented_differences_are_only_counted(tmp_path):
    found = report(tmp_path, CODE)
    assert (found.failure, found.undocumented) == ("", [])
    assert found.tally["gfx942  llc adds: packed math taken for a partial result"] == 1


@pytest.mark.parametrize(
    "old, new, addition",
    [
        ("s_nop 0", "", "S_NOP 0"),
        ("s_waitcnt vmcnt(1)", "", "S_WAITCNT"),
        ("(1)", "(2)", "S_WAITCNT"),
    ],
)
def test_a_missing_or_loose_wait_is_reported(tmp_path, old, new, addition):
    [text] = report(tmp_path, CODE.replace(old, new)).undocumented
    assert text.startswith(addition)
    assert report(tmp_path, CODE.replace(old, new), stripped=True).undocumented == []


def test_llc_takes_a_trap_temporary_for_s0():
    target = find_target("gfx1201")
    text = "v_mov_b32 v0, {}; s_mov_b32 s1, 0; s_mov_b32 s2, s1"
    functions = [parse(text.format(source), target) for source in ("ttmp9", "s8", "s0")]
    reasons = [addition.reason for addition in referee(functions, target)]
    assert reasons == ["a trap temporary taken for s0", ""]


def test_bad_input_is_a_failure(tmp_path):
    assert "v_frob" in report(tmp_path, CODE.replace("v_rcp_f32", "v_frob")).failure
    assert report(tmp_path, CODE.partition("\n")[0]).failure == "there is no code"
