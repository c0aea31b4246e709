"""Each mistake is named, at its line."""

import pytest

import wavesmith
from tests.virtual.kernels import kernel
from wavesmith.errors import InputError, Unsupported

DECLARED = ".vreg %x, %t[4]\n.sreg %s, %p[2]\nv_mov_b32 %x, 0\n"
HERE = " ; here"
TOO_MANY = """.vreg %m[32]
.irp n, 0, 4, 8, 12, 16, 20, 24, 28
ds_read_b128 %m[\\n:\\n+3], %x
.endr
.irp n, 0, 4, 8, 12, 16, 20, 24, 28
ds_write_b128 %x, %m[\\n:\\n+3]
.endr"""


@pytest.mark.parametrize(
    "body, kind, message",
    [
        ("v_mov_b32 %y, 0 ; here", InputError, "%y is not declared"),
        ("v_add_u32 %x, %x, %tt[0] ; here", InputError, "%tt is not declared"),
        (".undef %y ; here", InputError, "%y is not declared"),
        ("v_mov_b32 %t, 0 ; here", InputError, "needs 32 bits as vdst, not %t"),
        ("s_mov_b64 %s, 0 ; here", InputError, "needs 64 bits as sdst, not %s"),
        ("v_mov_b32 %s, 0 ; here", InputError, "%s"),
        ("v_mov_b32 %t[4], 0 ; here", InputError, r"%t\[4\] is outside %t, which has 4 dwords"),
        ("v_mov_b32 %t[0:1][2], 0 ; here", InputError, r"outside %t\[0:1\]"),
        ("ds_read_b64 %t[1:0], %x ; here", InputError, "runs backwards"),
        ("ds_read_b64 [%t[0], %x], %x ; here", InputError, "consecutive"),
        ("v_add_u32 %x, %s, %x ; here", InputError, "%s is read before anything writes it"),
        ("ds_read_b64 %t[0:1], %x\nds_write_b128 %x, %t ; here", InputError, r"%t\[2\] is read"),
        ("1: s_add_u32 %s, %s, 1 ; here\ns_cbranch_scc0 1b", InputError, "%s is read before"),
        (".vreg x ; here", InputError, "such as %x"),
        (".vreg %w[0] ; here", InputError, "1 to 1024"),
        (".mreg %w[2] ; here", InputError, "lane mask"),
        (".macro m\n.vreg %x ; here\n.endm\nm", InputError, "hides the %x"),
        (".allocate vgprs=3 ; here", InputError, "the names are max_vgprs"),
        (".allocate spill=2 ; here", InputError, "must be 0 to 1"),
        ("s_branch nowhere ; here", InputError, "'nowhere' is not defined"),
        ("s_endpgm\nf: v_mov_b32 %x, 1 ; here", InputError, "in no kernel"),
        ("s_branch 1 ; here", Unsupported, "use a label"),
        ("s_swappc_b64 %p, s[0:1] ; here", Unsupported, "cannot have s_swappc_b64"),
        ("s_getpc_b64 %p ; here", Unsupported, "@rel32"),
        ("s_set_gpr_idx_off ; here", Unsupported, "indexes registers"),
        (".long 0xbf800000 ; here", Unsupported, "data cannot stand"),
        ("s_cbranch_execnz 2f\n1: s_nop 0 ; here\n2: s_cbranch_execz 1b", Unsupported, "one place"),
    ],
)
def test_mistakes(body, kind, message):
    text = kernel(f"{DECLARED}{body}\ns_endpgm")
    with pytest.raises(kind, match=message) as caught:
        wavesmith.compile(text)
    assert caught.value.line == text[: text.index(HERE)].count("\n") + 1


def test_a_kernel_over_its_limit_spills_with_a_remark_unless_told_not_to():
    def compile(settings, **options):
        body = f".allocate {settings}\n{DECLARED}{TOO_MANY}\ns_endpgm"
        return wavesmith.compile(kernel(body), **options)

    remarks = []
    assert compile("max_vgprs=24", show=remarks.append).kernels["k"].vgpr_spills > 0
    assert "spills" in remarks[0] and "24 registers, because --max-vgprs or max_vgprs" in remarks[0]
    assert compile("spill=0").kernels["k"].vgpr_spills == 0
    with pytest.raises(InputError, match=r"does not fit.*\b24\b"):
        compile("spill=0", max_vgprs=24)


def test_a_pinned_register_past_the_limit_is_refused():
    with pytest.raises(Unsupported, match="past v2"):
        wavesmith.compile(kernel(".allocate max_vgprs=24\nv_mov_b32 v30, 0\ns_endpgm"))


def test_what_only_some_targets_have_is_refused_on_the_others():
    with pytest.raises(InputError, match="gfx1100 has no AGPRs"):
        wavesmith.compile(kernel(".areg %a\ns_endpgm", "gfx1100"))
    with pytest.raises(Unsupported, match="write its halves"):
        pair = "v_dual_mov_b32 %x, 0 :: v_dual_mov_b32 %t[0], 1"
        wavesmith.compile(kernel(f"{DECLARED}{pair}\ns_endpgm", "gfx1100"))


def test_code_that_runs_off_the_end_is_refused():
    with pytest.raises(InputError, match="end it with s_endpgm"):
        wavesmith.compile(kernel(DECLARED))


def test_check_asks_for_the_compiled_file():
    with pytest.raises(Unsupported, match="compile it first"):
        wavesmith.check(kernel(DECLARED + "s_endpgm"))
