"""Each rule must fire on an object that breaks it, and nothing on the one that breaks none."""

import pytest

from wavesmith.assembler import assemble
from wavesmith.codeobject import syntax
from wavesmith.codeobject.validate import validate_object
from wavesmith.isa.target import find_target

PRELOAD = {"user_sgpr_kernarg_segment_ptr": 1, "user_sgpr_kernarg_preload_length": 2}
SCRATCH = {"private_segment_fixed_size": 4}
SCRATCH_90A = {**SCRATCH, "system_sgpr_private_segment_wavefront_offset": 1}
CALL = """s_call_b64 s[30:31], f
    s_endpgm
    f: v_mov_b32 v8, 0
    s_setpc_b64 s[30:31]"""


def faults(name, body="", fields=None, stated=None, before="", padded=True):
    target = find_target(name)
    directives = {"next_free_vgpr": 8, "next_free_sgpr": 32, "user_sgpr_count": 15}
    directives |= {"accum_offset": 8} if target.has("agprs") else {}
    directives |= fields or {}
    kernel = {
        ".name": "k",
        ".symbol": "k.kd",
        ".kernarg_segment_size": 8,
        ".kernarg_segment_align": 8,
        ".group_segment_fixed_size": directives.get("group_segment_fixed_size", 0),
        ".private_segment_fixed_size": directives.get("private_segment_fixed_size", 0),
        ".wavefront_size": target.wave_size,
        ".sgpr_count": 102,
        ".vgpr_count": 512,
        ".max_flat_workgroup_size": 256,
    }
    metadata = {"amdhsa.version": [1, 2], "amdhsa.kernels": [kernel | (stated or {})]}
    lines = [".p2align 8", before, ".type k,@function", "k:", body]
    lines += [] if ".size" in body else ["s_endpgm"]
    lines += syntax.padding_lines(target) if padded else []
    lines += [".rodata", ".p2align 6", *syntax.descriptor_lines("k", directives)]
    return validate_object(
        assemble("\n".join(lines + syntax.metadata_lines(metadata)), name).code()
    )


@pytest.mark.parametrize("name", ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"])
def test_sound_kernel(name):
    assert faults(name, "v_mov_b32 v7, s31") == []


@pytest.mark.parametrize(
    ("message", "name", "arguments"),
    [
        ("9 VGPRs", "gfx1100", {"body": "v_mov_b32 v8, 0"}),
        ("9 VGPRs", "gfx942", {"body": "v_mov_b32 v8, 0", "fields": {"next_free_vgpr": 64}}),
        ("9 VGPRs", "gfx942", {"body": CALL}),
        ("1 AGPRs", "gfx942", {"body": "v_accvgpr_write_b32 a0, 0"}),
        ("41 SGPRs", "gfx942", {"body": "s_mov_b32 s34, 0"}),
        ("16 SGPRs", "gfx942", {"fields": {"next_free_sgpr": 2}}),
        (
            "does not fit",
            "gfx942",
            {"fields": {"next_free_vgpr": 136}, "stated": {".max_flat_workgroup_size": 1024}},
        ),
        ("16 user and system", "gfx1100", {"fields": {"user_sgpr_count": 14}}),
        ("more than 16 user", "gfx942", {"fields": {"user_sgpr_count": 17}}),
        ("bytes of LDS", "gfx942", {"fields": {"group_segment_fixed_size": 65540}}),
        ("not aligned to 256", "gfx942", {"before": "s_nop 0"}),
        ("padding", "gfx1100", {"padded": False}),
        (".wavefront_size", "gfx1100", {"stated": {".wavefront_size": 64}}),
        (".vgpr_count", "gfx1100", {"body": "v_mov_b32 v3, 0", "stated": {".vgpr_count": 3}}),
        (
            "beyond",
            "gfx942",
            {"stated": {".args": [{".offset": 8, ".size": 4, ".value_kind": "by_value"}]}},
        ),
        ("size 0", "gfx942", {"body": "scratch_load_dword v0, off, s0"}),
        ("does not enable", "gfx1100", {"fields": SCRATCH}),
        ("wave's offset", "gfx90a", {"fields": SCRATCH_90A}),
        (
            "FLAT_SCRATCH",
            "gfx90a",
            {"fields": SCRATCH_90A, "body": "scratch_load_dword v0, off, s16"},
        ),
        (
            "do not load s[2:3]",
            "gfx942",
            {"fields": PRELOAD, "body": "s_branch 1f\n.p2align 8\n1:"},
        ),
        (
            "do not lead",
            "gfx942",
            {"fields": PRELOAD, "body": "s_load_dwordx2 s[2:3], s[0:1], 0\ns_endpgm\n.p2align 8"},
        ),
        ("s_sext_i32_i16", "gfx1201", {"body": "s_getpc_b64 s[0:1]\ns_mov_b32 s2, s1"}),
        ("past its end", "gfx1100", {"body": "s_trap 2\n.size k, .-k"}),
        ("not a gfx942 instruction", "gfx942", {"body": ".long -1"}),
        (
            "the offset must be",
            "gfx942",
            {
                "fields": SCRATCH | {"enable_private_segment": 1},
                "body": "scratch_load_dword v0, off, s0 offset:-4",
            },
        ),
    ],
)
def test_broken_kernel(message, name, arguments):
    (fault,) = faults(name, **arguments)
    assert message in fault
