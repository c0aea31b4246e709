"""Target ids, wave sizes and CU mode: where they come from, and what they change."""

import numpy as np
import pytest
from support.ir import apply, build, count, kernel, mapping

import wavesmith
from wavesmith.cli.main import main
from wavesmith.errors import InputError, Unsupported

FENCE = """
  store i32 %t, ptr addrspace(1) %out
  fence syncscope("workgroup") acq_rel"""


def with_features(*lists):
    """A module with a kernel for each list of features."""
    return "".join(
        f'define amdgpu_kernel void @k{index}() "target-features"="{features}" {{\nret void\n}}\n'
        for index, features in enumerate(lists)
    )


@pytest.mark.parametrize(
    ("asked", "features", "chosen"),
    [
        ("gfx942:xnack-:sramecc+", [""], "gfx942:sramecc+:xnack-"),
        ("gfx90a", ["+sramecc,-xnack,+wavefrontsize64"], "gfx90a:sramecc+:xnack-"),
        ("gfx950:xnack+", ["-xnack"], "gfx950:xnack+"),
        ("gfx942", ["", "-xnack"], "gfx942:xnack-"),
        ("gfx1100", ["+wavefrontsize64,+xnack"], "gfx1100:wavefrontsize64+"),
        ("GFX1201:CuMode+", ["+wavefrontsize32"], "gfx1201:cumode+"),
        ("gfx1201:cumode-", ["+cumode"], "gfx1201"),
    ],
)
def test_features_fill_in_what_the_target_leaves_open(asked, features, chosen):
    code = wavesmith.load(bytes(wavesmith.compile(with_features(*features), asked)))
    assert code.kernels["k0"].target.full_id == chosen


@pytest.mark.parametrize(
    ("asked", "features", "message"),
    [
        ("gfx942", ["+wavefrontsize32"], "@k0 is for waves of 32 lanes"),
        ("gfx1100:wavefrontsize64+", ["+wavefrontsize32"], "@k0 is for waves of 32 lanes"),
        ("gfx1100", ["", "+wavefrontsize64"], "compile them apart"),
        ("gfx942", ["+xnack", "-xnack"], "disagree on xnack"),
        ("gfx942:cumode+", [""], "gfx942 has no cumode setting"),
        ("gfx1100:wave64", [""], "bad setting 'wave64'"),
    ],
)
def test_settings_that_cannot_hold_are_refused(asked, features, message):
    with pytest.raises((InputError, Unsupported), match=message):
        wavesmith.compile(with_features(*features), asked)


def test_llcs_option_for_features(tmp_path, capsys):
    path, output = tmp_path / "k.ll", tmp_path / "k.hsaco"
    path.write_text(kernel(""))
    command = ["compile", str(path), "-o", str(output), "-mcpu=gfx1201"]
    assert main([*command, "-mattr=+wavefrontsize64,+cumode"]) == 0
    assert wavesmith.load(output).kernels["k"].target.full_id == "gfx1201:wavefrontsize64+:cumode+"
    assert main([*command, "-mattr=+tgsplit"]) == 2
    assert "+tgsplit is not supported" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("target", "invalidate", "wait"),
    [
        ("gfx1100", "buffer_gl0_inv", "s_waitcnt_vscnt"),
        ("gfx1201", "global_inv", "s_wait_storecnt"),
    ],
)
def test_in_cu_mode_a_workgroup_fence_waits_but_does_not_invalidate(target, invalidate, wait):
    for mode, invalidates in (("", 1), (":cumode+", 0)):
        code = build(kernel(FENCE), target + mode)
        assert (count(code, invalidate), count(code, wait)) == (invalidates, 1)
        assert code.metadata["amdhsa.kernels"][0][".workgroup_processor_mode"] == invalidates


@pytest.mark.parametrize(("target", "span"), [("gfx1100", 32), ("gfx1201", 64)])
def test_how_far_a_permute_reaches_in_wave64(target, span):
    text = mapping("%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %y, i32 %x)")
    lanes = np.arange(64, dtype=np.uint32)
    found = apply(text, f"{target}:wavefrontsize64+", lanes, 4 * (63 - lanes))
    assert np.array_equal(found, lanes ^ span - 1)
