"""llvm-mc makes the same object from our assembly, for IR that no front end wrote."""

import pytest
from support.ir import TARGETS, build, kernel
from support.random_kernels import FEATURES, generate, make_case

from bench.encoding import objdump_faults, reassembly_faults
from wavesmith.demo.cases import source
from wavesmith.isa.target import find_target


@pytest.mark.needs("llvm-mc-22", "ld.lld-22", "llvm-objdump-22")
@pytest.mark.parametrize("target", [*TARGETS, "gfx90a", "gfx1201"])
def test_llvm_agrees_with_our_bytes_and_metadata(target):
    wave_size = find_target(target).wave_size
    texts = [source(), kernel("", params=', i32 %true, i32 %null, i32 %"1.5", i32 %"a: #b"')]
    seeds = range(10 if target in TARGETS else 3)
    texts += [make_case(generate(seed, wave_size, set(FEATURES), 40)).text for seed in seeds]
    for text in texts:
        code = build(text, target)
        assert objdump_faults(code) + reassembly_faults(code, code.assembly) == []
        assert all(".language" not in entry for entry in code.metadata["amdhsa.kernels"])
