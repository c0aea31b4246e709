"""What the tables and the targets say."""

import re
import subprocess

import pytest

from tools.isa_sweep.samples import all_targets
from wavesmith.errors import Error, InputError, Unsupported
from wavesmith.ir import op as flags
from wavesmith.ir.operands import EXEC, M0, SCC, VCC
from wavesmith.isa import facts, fields
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import TARGET_NAMES, find_target, target_from_elf_flags

CDNA, RDNA = find_target("gfx942"), find_target("gfx1100")


def test_names_are_the_same_on_all_targets():
    ops = [opcodes(find_target(name))["v_add_u32_e64"] for name in TARGET_NAMES]
    assert {(op.base, op.form) for op in ops} == {("v_add_u32", "e64")}
    assert {op.mnemonic for op in ops} == {"v_add_u32_e64", "v_add_nc_u32_e64"}
    assert opcodes(RDNA).get("v_accvgpr_mov_b32") is None
    with pytest.raises(Unsupported, match="gfx1100 has no instruction"):
        opcodes(RDNA)["v_accvgpr_mov_b32"]


@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.key)
def test_forms_of_one_base_have_the_same_operands(target):
    table = opcodes(target)
    shapes = {}
    for op in map(table.get, table.names()):
        assert (op.flags & flags.MACHINE).bit_count() == 1, op.name
        assert not re.search(r"gfx|t16|fake16|vgprcd|agpr$|pseudo", op.name)
        if op.flags & flags.VALU:
            srcs = [slot.size for slot in op.srcs if slot.name != "old"]
            shape = ([slot.size for slot in op.defs], srcs)
            assert shapes.setdefault(op.base, shape) == shape, op.name


@pytest.mark.parametrize("target", [CDNA, RDNA, find_target("gfx1100", 64)])
def test_lane_masks_have_the_size_of_the_wave(target):
    op = opcodes(target)["v_addc_u32_e32"]
    assert (op.defs[1].fixed, op.srcs[2].fixed) == (VCC, VCC)
    assert {op.defs[1].size, op.srcs[2].size} == {target.mask_size}
    assert [(use.reg, use.size) for use in op.implicit_reads] == [(EXEC, target.mask_size)]


@pytest.mark.parametrize(
    ("name", "reads", "writes"),
    [
        ("s_addc_u32", {SCC}, {SCC}),
        ("s_and_saveexec_b64", {EXEC}, {EXEC, SCC}),
        ("s_cbranch_vccz", {VCC}, set()),
        ("v_div_fmas_f32_e64", {VCC, EXEC}, set()),
        ("v_cmpx_eq_u32_e32", {EXEC}, {EXEC}),
        ("v_readlane_b32", set(), set()),
        ("ds_read_b32", {EXEC}, set()),
        ("ds_append", {EXEC, M0}, set()),
        ("global_load_lds_dword", {EXEC, M0}, set()),
    ],
)
def test_implicit_registers(name, reads, writes):
    op = opcodes(CDNA)[name]
    assert {use.reg for use in op.implicit_reads} == reads
    assert {dest.reg for dest in op.implicit_writes} == writes


@pytest.mark.parametrize(
    ("name", "text", "kind", "passes"),
    [
        ("gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0", "xdl", 16),
        ("gfx942", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0", "xdl", 8),
        ("gfx90a", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", "xdl", 2),
        ("gfx942", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", "f32", 2),
        ("gfx942", "v_mfma_f32_16x16x8_xf32 a[0:3], v[0:1], v[2:3], 0", "xdl", 4),
        ("gfx942", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0", "f64", 8),
        ("gfx950", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0", "f64", 16),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[0:7], 0 cbsz:4", "xdl", 8),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[0:5], 0 cbsz:4 blgp:2", "xdl", 4),
        ("gfx942", "v_accvgpr_read_b32 v0, a0", "", 0),
    ],
)
def test_matrix_facts(name, text, kind, passes):
    inst = parse_inst(text, find_target(name))
    assert (facts.mfma_class(inst.op), facts.mfma_passes(inst)) == (kind, passes)


def test_memory_facts():
    table = opcodes(RDNA)
    names = ("sample", "load", "bvh_intersect_ray")
    kinds = [table[f"image_{name}"].facts["image"] for name in names]
    assert kinds == ["sampler", "other", "bvh"]
    assert facts.is_gws(table["ds_gws_init"])
    texts = ("ds_gws_init v0 gds", "ds_add_u32 v0, v1 gds", "ds_add_u32 v0, v1")
    assert [facts.is_gds(parse_inst(text, RDNA)) for text in texts] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("global_store_dwordx3 v[0:1], v[2:4], off", [3]),
        ("buffer_atomic_cmpswap v[0:1], off, s[0:3], 0 sc0", [2]),
        ("ds_write2_b64 v0, v[2:3], v[4:5]", [2, 2]),
        ("buffer_load_short_d16 v0, off, s[0:3], 0", []),
    ],
)
def test_stored_data(text, sizes):
    assert [use.size for use in facts.stored_data(parse_inst(text, CDNA))] == sizes


def test_packed_fields():
    assert fields.waitcnt(CDNA).pack({"vmcnt": 17}) == 0x4F71
    assert fields.waitcnt(RDNA).pack({"lgkmcnt": 0}) == 0xFC07
    assert fields.waitcnt(CDNA).unpack(0xC07F) == {"vmcnt": 63, "expcnt": 7, "lgkmcnt": 0}
    assert fields.DEPCTR.unpack(0x0FFF)["va_vdst"] == 0
    with pytest.raises(InputError, match="0 to 15"):
        fields.waitcnt(CDNA).pack({"lgkmcnt": 16})


def test_target_ids():
    target = find_target("GFX942:xnack-:sramecc+")
    assert (target.id, target.elf_flags) == ("gfx942:sramecc+:xnack-", 0xE4C)
    assert (CDNA.xnack_replay, target.xnack_replay, RDNA.xnack_replay) == (True, False, False)
    assert target_from_elf_flags(0xE4C).id == target.id
    assert target_from_elf_flags(0x41).id == "gfx1100"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: find_target("gfx9"), "unknown target 'gfx9'"),
        (lambda: find_target("gfx942:xnack"), "bad setting"),
        (lambda: find_target("gfx1100:xnack+"), "no xnack"),
        (lambda: find_target("gfx942", 32), "no waves of 32"),
        (lambda: target_from_elf_flags(0x2C), "unknown processor 0x2c"),
        (lambda: CDNA.has("sdaw"), "no feature"),
    ],
)
def test_bad_targets(attempt, message):
    with pytest.raises(Error, match=message):
        attempt()


@pytest.mark.needs("llc-22")
@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.key)
def test_occupancy_is_llcs(target):
    cases = [(1, 1, 0, 64), (97, 10, 0, 256), (129, 10, 0, 64), (256, 10, 0, 256), (8, 100, 0, 64)]
    cases += [(8, 10, 20480, 256), (8, 10, 65536, 64), (8, 10, 0, 1024), (8, 10, 10240, 192)]
    source = ""
    for index, (vgprs, sgprs, lds, group) in enumerate(cases):
        source += f"""
            define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{group},{group}"
                "amdgpu-lds-size"="{lds}" "amdgpu-agpr-alloc"="0" {{
              call void asm sideeffect "", "~{{v{vgprs - 1}}},~{{s{sgprs - 1}}}"()
              ret void
            }}"""
    command = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target.name}"]
    command.append(f"-mattr=+wavefrontsize{target.wave_size}")
    listing = subprocess.check_output(command, input=source, text=True)
    ours = [
        target.occupancy(vgprs, sgprs + target.extra_sgprs(False), lds, group)
        for vgprs, sgprs, lds, group in cases
    ]
    assert ours == list(map(int, re.findall(r"; Occupancy: (\d+)", listing)))


@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.key)
def test_register_budgets_keep_their_occupancy(target):
    for waves in range(1, target.max_waves + 1):
        budget = target.max_vgprs(waves)
        assert target.waves_by_vgprs(budget) >= waves
        assert budget == target.vgprs + target.agprs or target.waves_by_vgprs(budget + 1) < waves
        assert target.waves_by_sgprs(target.max_sgprs(waves) + target.extra_sgprs(True)) >= waves
