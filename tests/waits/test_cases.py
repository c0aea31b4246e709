"""The IR cases about waits and hazards. Each file says what its right result is."""

import re
from pathlib import Path

import numpy as np
import pytest
from waits.snippets import paths, registers, show

import wavesmith
from wavesmith.ir.op import VALU

CASES = Path(__file__).parents[1] / "cases"
LANES = np.arange(64, dtype=np.int32)


def compiled(name, target="gfx942"):
    """The code object, and the instructions of each path through its kernel."""
    code = wavesmith.compile(CASES / f"{name}.ll", target=target)
    return code, list(paths(code.routines["k"].code))


def outline(code, insts, *prefixes):
    """The waits for vmcnt, and the instructions that start with one of the prefixes, in order."""
    found = []
    for inst in insts:
        found += re.findall(r"vmcnt\(\d+\)", show(inst, code.target))
        found += [prefix for prefix in prefixes if inst.op.name.startswith(prefix)]
    return found


def run(code, first, size):
    """The second argument after one wave has run."""
    out = np.zeros(size, np.int32)
    wavesmith.run(code, "k", grid=(64,), group=(64,), args=[first, out])
    return out


def states_between(insts):
    return sum(inst.srcs[0].bits + 1 if inst.op.name == "s_nop" else 1 for inst in insts)


def position(insts, prefix):
    return next(index for index, inst in enumerate(insts) if inst.op.name.startswith(prefix))


def test_repeated_wait():
    code, every_path = compiled("repeated_wait")
    for path in every_path:
        assert "vmcnt(0)" not in outline(code, path, "global_store")[1:]


def test_lds_dma_waits():
    code, [path] = compiled("lds_dma_waits")
    assert outline(code, path, "ds_read")[-2:] == ["vmcnt(0)", "ds_read"]
    assert outline(code, path) == ["vmcnt(0)"]
    assert (run(code, LANES * 7, 64) == LANES * LANES + 5 + LANES * 7).all()


def test_lds_dma_tbaa():
    code, [path] = compiled("lds_dma_tbaa")
    order = outline(code, path, "global_load_lds", "ds_read")
    assert order == ["global_load_lds", "vmcnt(0)", "ds_read"]
    assert (run(code, LANES + 9, 64) == LANES + 9).all()


def test_mixed_load_waits():
    code, [path] = compiled("mixed_load_waits")
    assert outline(code, path) == ["vmcnt(2)", "vmcnt(1)", "vmcnt(0)"]


def test_writeback_wait():
    code, [path] = compiled("writeback_wait")
    order = outline(code, path, "buffer_wbl2", "global_store")
    assert order[-3:] == ["buffer_wbl2", "vmcnt(0)", "global_store"]


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_barrier_fence(target):
    code, [path] = compiled("barrier_fence", target)
    lines = [show(inst, code.target) for inst in path]
    marks = [mark for line in lines for mark in re.findall(r"^ds_|lgkmcnt\(0\)|s_barrier", line)]
    assert re.fullmatch(r"([^s]*ds_(lgkmcnt\(0\))+s_barrier){2}.*", "".join(marks))


def test_buffer_store_overwrite():
    _, [path] = compiled("buffer_store_overwrite")
    store = position(path, "buffer_store_dwordx4")
    following = path[store + 1]
    data = registers(path[store].srcs[:1])
    assert not (following.op.flags & VALU and data & registers(following.defs))


def test_inline_asm_mfma():
    _, [path] = compiled("inline_asm_mfma")
    assert states_between(path[position(path, "v_mfma") + 1 : position(path, "v_add_f32")]) == 7
