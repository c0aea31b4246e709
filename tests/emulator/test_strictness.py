"""The faults that the emulator finds as they happen, and code that must not raise them."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from emulator.kernels import TARGETS, kernel, on_lanes

from wavesmith.assembler import assemble
from wavesmith.checker.inputs import check
from wavesmith.emulator.launch import run
from wavesmith.errors import ExecutionError, Unsupported

CASES = sorted(
    path
    for path in (Path(__file__).parents[1] / "cases").glob("*.s")
    if path.name.endswith(tuple(f"{target}.{end}.s" for target in TARGETS for end in ("ok", "bad")))
)
INPUT = np.arange(512, dtype=np.uint32) * 3
RESULTS = {
    "buffer_store_sgpr_offset": lambda t: t // 4,
    "counter_full": lambda t: t,
    "dpp_after_valu": lambda t: (t ^ 1) + 10,
    "flat_two_counters": lambda t: t + 1,
    "lds_dma_counter": lambda t: INPUT[t],
    "loop_carried_load": lambda t: INPUT[t] + INPUT[t + 64] + INPUT[t + 128] + INPUT[t + 192],
    "mfma_read_early": lambda t: np.float32(17).view(np.uint32),
    "smem_out_of_order": lambda t: INPUT[0] + INPUT[32],
    "store_before_barrier": lambda t: t ^ len(t) // 2,
    "store_in_vmcnt": lambda t: INPUT[t] + 1,
    "trans_use": lambda t: (2 * t + 1).astype(np.float32).view(np.uint32),
    "valu_sgpr_vmem": lambda t: INPUT[t],
    "wait_on_one_path": lambda t: INPUT[t],
    "waw_pending_load": lambda t: 7,
}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_case(path):
    text = path.read_text()
    assembly = assemble(text)
    code, out = assembly.code(), np.zeros(512, np.uint32)
    size = code.kernels["k"].wave_size * (2 if "barrier" in path.name else 1)
    if ".ok." in path.name:
        run(code, "k", size, size, [INPUT, out])
        expected = RESULTS[path.name.rpartition("_")[0]]
        assert (out[:size] == expected(np.arange(size))).all()
        return
    with pytest.raises(ExecutionError) as caught:
        run(code, "k", size, size, [INPUT, out])
    if "barrier" in path.name:
        assert "did not wait for before the barrier" in str(caught.value)
    else:
        address = int(str(caught.value).split("` at ")[1].split()[0], 16)
        assert "FAULT" in assembly.statement_at(address).line.comment
    run(code, "k", size, size, [INPUT, out], strict=False)


def launch(target, body, size=128, **directives):
    options = directives.pop("options", {})
    source, out = np.arange(256, dtype=np.uint32), np.zeros(256, np.uint32)
    source.flags.writeable = False
    run(kernel(target, body, **directives), "k", size, size, [source, out], **options)
    return out


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "global_load_dword v2, v1, s[4:5] offset:516",
            r"offset 1024 of argument 0.*1024 bytes.*lane (63|31)",
        ),
        ("global_load_dword v2, v1, s[4:5] offset:-4", "offset -4 of argument 0"),
        ("global_store_dword v1, v1, s[4:5]", "argument 0, which is read-only"),
        (
            "v_mov_b32 v2, 0\nv_mov_b32 v3, 0\nglobal_load_dword v2, v[2:3], off",
            "0x0, outside every",
        ),
        ("s_load_dword s8, s[4:5], 1024", "offset 1024 of argument 0"),
        ("global_atomic_add v1, v1, s[6:7] offset:2", "not a multiple of 4"),
        ("ds_write_b32 v1, v0", "LDS address 0, but the workgroup has 0 bytes"),
        ("scratch_load_dword v2, v1, off", "scratch address 0, but a lane has 0 bytes"),
        ("v_mov_b32 v96, 0", "v_mov_b32.* uses v96, but the descriptor gives 96 VGPRs"),
        ("s_trap 2", "s_trap 2.* stops the kernel"),
        ("s_mov_b64 s[8:9], 0\ns_setpc_b64 s[8:9]", "jumps to address 0x0"),
        ("s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 0x100000\ns_setpc_b64 s[8:9]", "outside the code"),
        (".long 0xffffffff", "no instruction"),
        (".Lagain: s_branch .Lagain", "s_branch.* limit of 500 instructions"),
        (".Lagain: s_barrier\ns_branch .Lagain", "limit of 500 instructions"),
    ],
)
def test_fault(target, body, message):
    with pytest.raises(ExecutionError, match=message):
        launch(target, body, options={"max_steps": 500, "strict": False})


@pytest.mark.parametrize(
    ("body", "message"),
    [("s_mov_b32 s60, 0", "uses s60"), ("v_accvgpr_write_b32 a32, 0", "gives 32 AGPRs")],
)
def test_other_register_files_are_bounded(body, message):
    with pytest.raises(ExecutionError, match=message):
        launch("gfx942", body)


def test_what_is_not_emulated_is_named():
    with pytest.raises(Unsupported, match="`buffer_load_format_x .* is not emulated"):
        launch("gfx942", "buffer_load_format_x v2, off, s[4:7], 0")


def test_a_scalar_load_may_run_to_the_end_of_its_aligned_block():
    code = kernel("gfx942", "s_load_dwordx4 s[8:11], s[4:5], 0\ns_waitcnt 0")
    run(code, "k", 1, 1, [np.zeros(3, np.uint32), None])
    with pytest.raises(ExecutionError, match="which has 0 bytes"):
        run(code, "k", 1, 1, [np.zeros(0, np.uint32), None])


@pytest.mark.parametrize("target", TARGETS)
def test_unwritten_state_is_seeded_garbage(target):
    body = "v_mov_b32 v51, s20\nds_read_b32 v52, v1\nscratch_load_dword v53, off, off"
    sizes = {"group_segment_fixed_size": 256, "private_segment_fixed_size": 4}
    first, again, other = (
        on_lanes(target, body, outputs=4, options={"seed": seed}, **sizes) for seed in (1, 1, 2)
    )
    assert first.all() and np.array_equal(first, again) and (first != other).all()


def test_waits_follow_the_path_that_each_wave_took():
    # Only the second wave loads, and only it waits, though both pass the join between.
    body = """
        v_readfirstlane_b32 s8, v0
        s_cmp_eq_u32 s8, 0
        s_cbranch_scc1 .Ljoin
        global_load_dword v2, v1, s[4:5]
    .Ljoin:
        s_nop 0
        {} .Luse
        s_waitcnt vmcnt(0)
    .Luse:
        v_mov_b32 v3, v2"""
    launch("gfx942", body.format("s_cbranch_scc1"))
    with pytest.raises(ExecutionError, match=r"reads v2 .*vmcnt\(0\).*wave 1"):
        launch("gfx942", body.format("s_cbranch_scc0"))


@pytest.mark.parametrize(
    ("first", "second", "is_ordered"),
    [
        ("ds_read_u16_d16 v4, v1", "ds_read_u16_d16_hi v4, v1", True),
        ("global_load_short_d16 v4, v1, s[4:5]", "global_load_short_d16_hi v4, v1, s[4:5]", True),
        (
            "flat_load_dword v4, v[2:3]\ns_waitcnt lgkmcnt(0)",
            "global_load_dword v4, v1, s[4:5]",
            True,
        ),
        ("flat_load_dword v4, v[2:3]", "global_load_dword v4, v1, s[4:5]", False),
        ("global_load_dword v4, v1, s[4:5]", "ds_read_b32 v4, v1", False),
        ("ds_read_b32 v4, v1", "ds_read_b32 v4, v4", False),
    ],
)
def test_two_loads_of_one_register(first, second, is_ordered):
    body = f"v_mov_b32 v2, s4\nv_mov_b32 v3, s5\n{first}\n{second}"
    with nullcontext() if is_ordered else pytest.raises(ExecutionError, match="v4 before"):
        launch("gfx1100", body)


HIGH_LOAD = "global_load_short_d16_hi v4, v1, s[4:5]"
LOW_LOAD = "global_load_short_d16 v4, v1, s[4:5]"


@pytest.mark.parametrize(
    ("target", "first", "second", "is_safe"),
    [
        ("gfx1100", HIGH_LOAD, "ds_write_b16 v1, v4", True),
        ("gfx1201", HIGH_LOAD, "global_store_byte v1, v4, s[6:7]", True),
        ("gfx1201", "ds_read_u16_d16 v4, v1", "global_store_short_d16_hi v1, v4, s[6:7]", True),
        ("gfx1201", LOW_LOAD, HIGH_LOAD, True),
        ("gfx1201", LOW_LOAD, LOW_LOAD, False),
        ("gfx1201", LOW_LOAD, "ds_read_u16_d16_hi v4, v1", False),
        ("gfx1100", LOW_LOAD, "ds_write_b16 v1, v4", False),
        ("gfx1100", HIGH_LOAD, "ds_write_b32 v1, v4", False),
        ("gfx1100", HIGH_LOAD, "ds_write_b16 v4, v4", False),
        ("gfx1100", HIGH_LOAD, "v_mov_b16 v5.l, v4.l", False),
        ("gfx942", HIGH_LOAD, "ds_write_b16 v1, v4", False),
    ],
)
def test_rdnas_memory_units_keep_the_halves_of_a_register_apart(target, first, second, is_safe):
    code = kernel(target, f"{first}\n{second}", group_segment_fixed_size=256)
    errors = [finding.kind for finding in check(code) if finding.severity == "error"]
    assert errors == ([] if is_safe else ["missing-wait"])
    with nullcontext() if is_safe else pytest.raises(ExecutionError, match="v4 before"):
        run(code, "k", 32, 32, [INPUT, np.zeros(512, np.uint32)])


WRITE_OWN, READ_OTHER = "ds_write_b32 v1, v0\n", "ds_read_b32 v3, v2\n"
BARRIER = "s_waitcnt lgkmcnt(0)\ns_barrier\n"


def launch_on_lds(target, body, **options):
    body = "v_xor_b32 v2, 256, v1\nv_mov_b32 v4, 0\n" + body
    return launch(target, body, group_segment_fixed_size=512, options=options)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (WRITE_OWN + READ_OTHER, "ds_.* reads LDS address 256, which wave . writes"),
        (READ_OTHER + WRITE_OWN, "writes LDS address 0, which wave . reads"),
        (READ_OTHER + "s_barrier\n" + WRITE_OWN, "did not wait for before the barrier"),
        ("ds_write_b32 v4, v0", "writes LDS address 0, which wave . writes"),
        (WRITE_OWN + "ds_add_u32 v2, v0", "no barrier between"),
        (WRITE_OWN + "ds_read_u8 v3, v2 offset:3", "reads LDS address 259"),
    ],
)
def test_race(target, body, message):
    with pytest.raises(ExecutionError, match=message):
        launch_on_lds(target, body)
    launch_on_lds(target, body, allow=["race"])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "body",
    [
        WRITE_OWN + BARRIER + READ_OTHER + BARRIER + "ds_write_b32 v1, v2",
        "ds_write_b32 v4, v4\nds_read_b32 v3, v4",  # all write the same
        "ds_write_b32 v4, v4\nds_write_b32 v4, v4\nds_read_b32 v3, v4",
        "ds_add_u32 v4, v0",
        "v_lshrrev_b32 v3, 6, v0\nv_and_b32 v5, 255, v1\nv_or_b32 v5, v5, v3\nds_write_b8 v5, v0",
    ],
)
def test_no_race(target, body):
    assert not launch_on_lds(target, body).any()
