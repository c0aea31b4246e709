import json
from pathlib import Path

import pytest

from wavesmith.assembler import assemble
from wavesmith.checker.inputs import check
from wavesmith.cli.main import main
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Unsupported
from wavesmith.repair.driver import fix

CASES = Path(__file__).parents[1] / "cases"
A = "global_load_dword v2, v0, s[0:1]"
B = "global_load_dword v3, v0, s[0:1]"
USE_A = "v_mov_b32 v9, v2"
USE_B = "v_mov_b32 v9, v3"
STORE = "global_store_dword v0, v8, s[0:1]"
ZERO = "s_waitcnt vmcnt(0)"
ONE = "s_waitcnt vmcnt(1)"


def fixed(text, target="gfx942:xnack-", **options):
    """`|` stands for a new line."""
    result = fix(text.replace("|", "\n"), target, **options)
    assert not result.remaining
    return bytes(result).decode().replace("\n", "|")


@pytest.mark.parametrize(
    "before, after",
    [
        (f"{A}|\t{USE_A} ; why", f"{A}|\t{ZERO}|\t{USE_A} ; why"),
        (f"{A}|a: b: {USE_A}|", f"{A}|a: b:|\t{ZERO}|\t{USE_A}|"),
        (f"{A}|/* one|two */ {USE_A}|", f"{A}|/* one|two */|\t{ZERO}|\t{USE_A}|"),
        (f"{A}|/* a: */ {USE_A}|", f"{A}|{ZERO}|/* a: */ {USE_A}|"),
        (f"\ufeff{A}\r|{USE_A}\r|", f"\ufeff{A}\r|{ZERO}\r|{USE_A}\r|"),
        (f"{A}|a: {ONE} // why|; so|{USE_A}", f"{A}|a: {ZERO} // why|; so|{USE_A}"),
        (f"{A}|{ONE}|a:|{USE_A}", f"{A}|{ONE}|a:|{ZERO}|{USE_A}"),
        (f"N=1|{A}|s_waitcnt vmcnt(N)|{USE_A}", f"N=1|{A}|s_waitcnt vmcnt(N)|{ZERO}|{USE_A}"),
        (f"{A}|/*|{ONE}|*/|{USE_A}", f"{A}|/*|{ONE}|*/|{ZERO}|{USE_A}"),
        (f"{A}|; wavesmith: allow hazard|{USE_A}", f"{A}|{ZERO}|; wavesmith: allow hazard|{USE_A}"),
        (f"{A}|{USE_A} ; wavesmith: allow missing-wait", None),
        # The wait is the wait state too.
        (
            f"{A}|v_rcp_f32 v1, v0|v_add_f32 v4, v1, v2",
            f"{A}|v_rcp_f32 v1, v0|{ZERO}|v_add_f32 v4, v1, v2",
        ),
    ],
)
def test_only_what_must_change_does(before, after):
    assert fixed(before) == (after or before)


def test_a_macro_line_gets_the_strictest_wait():
    text = ".macro USE r|{}  v_mov_b32 v9, \\r|.endm|" + f"{A}|{B}|{STORE}|USE v2|USE v3|"
    assert fixed(text.format("")) == text.format(f"  {ONE}|")


def test_long_nops_are_split():
    mfma = "v_mfma_f32_32x32x4_2b_f16 v[0:31], v[32:33], v[32:33], 0"
    assert (
        fixed(f"{mfma}|s_nop 9|v_mov_b32 v40, v0") == f"{mfma}|s_nop 15|s_nop 2|v_mov_b32 v40, v0"
    )


def test_included_files_are_not_written(tmp_path):
    macros = f".macro USE\n{USE_A}\n.endm\n.macro BOTH\n{B}\n{USE_B}\n.endm\n"
    (tmp_path / "m.inc").write_text(macros)
    (tmp_path / "k.s").write_text(f'.include "m.inc"\n{A}\nUSE\nBOTH\n')
    result = fix(tmp_path / "k.s", "gfx942")
    assert bytes(result).decode() == f'.include "m.inc"\n{A}\n{ZERO}\nUSE\nBOTH\n'
    assert [(Path(each.file).name, each.line) for each in result.remaining] == [("m.inc", 6)]
    assert (tmp_path / "m.inc").read_text() == macros


def test_no_wait_goes_inside_a_clause():
    load = "global_load_b32 v{}, v{}, s[0:1]".format
    before = f"{load(2, 0)}|{load(3, 0)}|"
    clause = f"s_clause 1|{load(4, 0)}|{load(5, 2)}"
    assert fixed(before + clause, "gfx1100") == f"{before}{ONE}|{clause}"
    chase = f"s_clause 1|{load(4, 0)}|{load(5, 4)}"
    assert fixed(chase, "gfx1100") == f"{load(4, 0)}|{ZERO}|{load(5, 4)}"


def test_addends_follow_their_instructions():
    text = (
        "v_mov_b32 v0, s1|s_getpc_b64 s[0:1]|{0}s_add_co_u32 s0, s0, d@rel32@lo+{1}|"
        "s_add_co_ci_u32 s1, s1, d@rel32@hi+{2}|s_endpgm|.rodata|.long 0|d: .long 1|"
    )
    wait = "s_wait_alu depctr_sa_sdst(0)|"
    assert fixed(text.format("", 4, 12), "gfx1201") == text.format(wait, 8, 16)


def test_a_distance_in_numbers_is_refused_if_it_would_change():
    with pytest.raises(Unsupported, match="line 2: this distance is a number"):
        fixed(f"{A}|s_cbranch_scc1 1|{USE_A}|s_endpgm")
    assert ZERO in fixed(f"{A}|{USE_A}|s_cbranch_scc1 1|{USE_A}|s_endpgm")


@pytest.mark.parametrize(
    "before, after",
    [
        (
            f"{A}|{B}|{ZERO}|{USE_A}|{ZERO}|{USE_B}|{STORE}",
            f"{A}|{B}|{ONE}|{USE_A}|{ZERO}|{USE_B}|{STORE}",
        ),
        (f"{A}|{ZERO}|{ZERO}|{USE_A}", f"{A}|{ZERO}|{USE_A}"),
        (f"{A}|s_waitcnt 0 ; all|{USE_A}", f"{A}|{ZERO} ; all|{USE_A}"),
        (f"a: {ZERO}|  {ZERO} ; why|s_nop 3|s_endpgm", "a:|  ; why|s_endpgm"),
        ("v_rcp_f32 v2, v0|s_nop 3|s_nop 3|" + USE_A, "v_rcp_f32 v2, v0|s_nop 0|" + USE_A),
        (f"v_rcp_f32 v2, v0|{ZERO}|{USE_A}", f"v_rcp_f32 v2, v0|s_nop 0|{USE_A}"),
        (f"{STORE}|{ZERO}|{ZERO}|{STORE}", f"{STORE}|{ZERO}|{STORE}"),
        # Waits that may order memory, and those that the author means.
        (f"{STORE}|{ZERO}|s_barrier", None),
        (f"{A}|{B}|{ZERO}|{USE_A}|global_atomic_add v0, v8, s[0:1]", None),
        (f"{A} sc1|{ZERO}|{B}", None),
        ("ds_write_b32 v0, v1|s_waitcnt lgkmcnt(0)|s_barrier", None),
        ("s_load_dword s4, s[0:1], 0|s_waitcnt lgkmcnt(0)|" + STORE, None),
        ("N=0|s_waitcnt vmcnt(N)|s_nop 1 ; wavesmith: allow needless-nop", None),
        # One use of the macro needs the wait as it is.
        (f".macro W|{ZERO}|.endm|W|{A}|W|{USE_A}", None),
        (f".macro W|{ZERO}|.endm|W|{A}|{B}|W|{USE_A}", f".macro W|{ONE}|.endm|W|{A}|{B}|W|{USE_A}"),
    ],
)
def test_tighten(before, after):
    assert fixed(before, tighten=True) == (after or before)


def test_tighten_keeps_zero_after_flat():
    text = f"flat_load_b32 v2, v[0:1]|flat_load_b32 v3, v[0:1]|{ZERO} lgkmcnt(0)|{USE_A}"
    assert fixed(text, "gfx1100", tighten=True) == text


def with_code(code, data=""):
    """A whole kernel as a code object."""
    text = (CASES / "trans_use_gfx942.ok.s").read_text().replace(".rodata\n", f".rodata\n{data}\n")
    head, _, rest = text.partition("k:\n")
    body = code.replace("|", "\n")
    return bytes(assemble(f"{head}k:\n{body}\n{rest[rest.index('.Lend:') :]}").code())


def test_a_code_object_keeps_its_branches_and_addresses():
    code = (
        "s_getpc_b64 s[4:5]|s_add_u32 s4, s4, d@rel32@lo+4|s_addc_u32 s5, s5, d@rel32@hi+12|"
        f"a: {A}|{{}}{USE_A}|s_cbranch_scc1 a|s_endpgm"
    )
    result = CodeObject(bytes(fix(with_code(code.format(""), "d: .long 7"))))
    expected = CodeObject(with_code(code.format(f"{ZERO}|"), "d: .long 7"))
    assert result.image() == expected.image() and result.metadata == expected.metadata


@pytest.mark.parametrize(
    "end", ["s_getpc_b64 s[4:5]|s_add_u32 s4, s4, s6|s_endpgm", "s_setpc_b64 s[4:5]"]
)
def test_a_code_object_that_cannot_move_is_refused(end):
    with pytest.raises(Unsupported, match="cannot be relocated safely"):
        fix(with_code(f"{A}|{USE_A}|{end}"))
    in_place = bytes(fix(with_code(f"{A}|{ONE}|{USE_A}|{end}")))
    assert "missing-wait" not in [each.kind for each in check(in_place)]


def test_command(tmp_path, capsys):
    out = tmp_path / "out.s"
    bad = str(CASES / "wait_on_one_path_gfx942.bad.s")
    assert main(["fix", bad, "-o", str(out)]) == 0
    assert capsys.readouterr().out == f"line 23: + {ZERO}\n1 change, 0 faults left\n"
    assert not check(out, notes=False)

    mended = out.read_text()
    (tmp_path / "typo.s").write_text("v_mvo_b32 v0, 0")
    assert main(["fix", str(tmp_path / "typo.s"), "--target", "gfx942", "-o", str(out)]) == 2
    assert out.read_text() == mended

    out.write_text(f"{A}\n{USE_A}\ns_setpc_b64 s[4:5]\n")
    assert main(["fix", str(out), "--target", "gfx942", "-o", str(out), "--format", "json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert report["changes"] and [each["kind"] for each in report["findings"]] == ["unanalysed"]
