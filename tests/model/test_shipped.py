import copy
import functools
import subprocess
import sys

import pytest

import wavesmith
from wavesmith.isa.facts import mfma_passes
from wavesmith.isa.target import TARGET_NAMES, find_target
from wavesmith.model import generate
from wavesmith.model.check import check_processor
from wavesmith.model.costs import Model
from wavesmith.model.load import load_model
from wavesmith.model.processor import Processor
from wavesmith.model.reader import read_description, shipped_path


@functools.cache
def shipped(name):
    return Processor(read_description(shipped_path(name)))


def instructions(target, text):
    code = wavesmith.compile(f".type f,@function\nf:\n{text}\ns_endpgm\n", target)
    return code.routines["f"].code.blocks[0].insts


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_complete(name):
    assert shipped(name).description.get("complete", True)
    assert check_processor(shipped(name)) == []


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_removing_a_rule_fails_the_check_on_just_what_it_alone_covers(name):
    whole = shipped(name)
    mapped = set(whole.description["classes"])
    by_rule = {}
    for instruction in whole.instructions.values():
        by_rule.setdefault(whole.model.resolver.resolve(instruction).reason, []).append(instruction)
    failed = 0
    for section, kind in [("classes", "class mapping"), ("overrides", "override")]:
        for key in whole.description[section]:
            covered = by_rule.get(f"{kind} {key}", [])
            alone = {i.name for i in covered if section == "classes" or i.group not in mapped}
            rest = {
                other: rule for other, rule in whole.description[section].items() if other != key
            }
            broken = copy.copy(whole)
            broken.description = whole.description | {section: rest}
            broken.model = Model(broken.description)
            # The others keep their rule, and checking them all each time would take a minute.
            broken.instructions = {instruction.name: instruction for instruction in covered}
            findings = [each for each in check_processor(broken) if each.kind == "uncovered"]
            assert {each.subject for each in findings if each.severity == "error"} == alone
            failed += bool(alone)
    assert failed >= 18


def test_the_generated_data_is_in_step():
    assert generate.OUTPUT.read_text() == generate.generate(), "python -m wavesmith.model.generate"


def test_loading_imports_no_parser():
    script = """
import sys
from wavesmith.isa.target import find_target
before = set(sys.modules)
from wavesmith.model.load import load_model
load_model(find_target("gfx942"))
print(*[name for name in set(sys.modules) - before if not name.startswith("wavesmith")])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert set(done.stdout.split()) <= {b"collections.abc"}


@pytest.mark.parametrize(
    "target, text, resource, cycles",
    [
        ("gfx942", "v_add_f32 v0, v1, v2", "valu", 4),
        ("gfx1100", "v_add_f32 v0, v1, v2", "valu", 1),
        ("gfx1100", "v_dual_add_f32 v0, v1, v2 :: v_dual_mov_b32 v3, v4", "valu", 1),
        # From AMD's matrix instruction calculator.
        ("gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]", "matrix", 64),
        ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]", "matrix", 32),
        ("gfx942", "v_mfma_f32_16x16x4_f32 a[0:3], v0, v1, a[0:3]", "matrix", 32),
        ("gfx942", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], a[0:7]", "matrix", 32),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", "valu", 32),
        ("gfx1201", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]", "valu", 16),
        ("gfx1201", "v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[10:11], v[0:7]", "valu", 8),
    ],
)
def test_occupancy_and_chains_on_one_accumulator(target, text, resource, cycles):
    model, inst = load_model(find_target(target)), instructions(target, text)[0]
    cost = model.cost(inst)
    assert (model.resources[cost.resource], cost.occupancy) == (resource, cycles)
    if "ma_" in text:
        assert model.operand_latency(inst, 0, inst, 2) == cycles
        assert model.operand_latency(inst, 0, inst, 0) == cost.latency > cycles


@pytest.mark.parametrize("name", TARGET_NAMES)
def test_doubles_take_as_long_to_compare_into_exec_as_into_a_mask(name):
    mask = "" if name in ("gfx1100", "gfx1201") else "vcc, "
    text = f"v_cmp_lt_f64 {mask or 'vcc_lo, '}v[0:1], v[2:3]\nv_cmpx_lt_f64 {mask}v[0:1], v[2:3]"
    plain, into_exec = map(load_model(find_target(name)).cost, instructions(name, text)[:2])
    assert into_exec.occupancy == plain.occupancy


def test_wave64_takes_two_turns_on_rdna():
    inst = instructions("gfx1100", "v_add_f32 v0, v1, v2")[0]
    costs = [load_model(find_target("gfx1100", size)).cost(inst) for size in (32, 64)]
    assert [(cost.occupancy, cost.latency) for cost in costs] == [(1, 5), (2, 6)]


def test_operand_formats_decide_the_time_of_an_f8f6f4_mfma():
    text = """v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[0:7], v[8:15], a[0:15]
    v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[0:3], v[8:11], a[0:15] cbsz:4 blgp:4"""
    pair, model = instructions("gfx950", text)[:2], load_model(find_target("gfx950"))
    assert [model.cost(inst).occupancy for inst in pair] == [64, 32]
    assert [mfma_passes(inst) for inst in pair] == [16, 8]
