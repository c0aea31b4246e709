"""Virtual code gives the results of the same code in fixed registers, under small caps too."""

import pytest

import wavesmith
from tests.support.random_kernels import FEATURES, generate, make_case
from tests.virtual.kernels import TARGETS, WAVES
from tests.virtual.programs import compare, virtualize
from wavesmith.isa.target import find_target


@pytest.mark.parametrize("target, wave", WAVES)
@pytest.mark.parametrize("seed", range(2))
def test_programs_with_divergent_exec(target, wave, seed):
    seed += 2 * WAVES.index((target, wave))
    squeezed = compare(seed, target, wave, f"max_vgprs=16, max_sgprs=24, schedule={seed // 2 % 2}")
    assert squeezed.vgpr_spills > 0 and squeezed.sgpr_spills > 0
    assert squeezed.vgprs <= 16


@pytest.mark.parametrize("seed, target", list(enumerate(TARGETS)))
def test_compiled_kernels_made_virtual(seed, target):
    case = make_case(generate(seed, find_target(target).wave_size, FEATURES, 10))
    text = virtualize(wavesmith.compile(case.text, target).assembly, "max_vgprs=20")
    assert case.run(wavesmith.compile(text, validate=True)) is None
