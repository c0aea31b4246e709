import random

import pytest

from bench import llvm
from bench.encoding import llvm_object
from wavesmith.codeobject import descriptor, syntax
from wavesmith.errors import InputError
from wavesmith.isa.target import TARGET_NAMES, find_target

IDS = [*TARGET_NAMES, "gfx90a:xnack-"]


def random_directives(rng, target):
    names = descriptor.unpack_descriptor(bytes(64), target)
    directives = {name: rng.choice([0, 1, 1, rng.randrange(4)]) for name in rng.sample([*names], 5)}
    directives["next_free_vgpr"] = rng.choice([0, 513, 257, *rng.sample(range(513), 5)])
    directives["next_free_sgpr"] = rng.choice([0, rng.randrange(104), rng.randrange(94, 104)])
    if "accum_offset" in names:
        directives["accum_offset"] = rng.choice([4, 4, 6, 4 * rng.randrange(66)])
    if "wavefront_size32" in names:  # llvm-mc checks more when it is written out
        directives["wavefront_size32"] = rng.randrange(2)
    return directives


def split_by_acceptance(target, count):
    rng = random.Random(target.id)
    accepted, refused = [], []
    for _ in range(count):
        directives = random_directives(rng, target)
        try:
            accepted.append((directives, descriptor.pack_descriptor(directives, target)))
        except InputError:
            refused.append(directives)
    assert len(accepted) > count // 8 and refused
    return accepted, refused


def assembly(target, blocks):
    lines = syntax.header_lines(target, 5)
    for number, directives in enumerate(blocks):
        lines += [".text", f"k{number}: s_endpgm", ".rodata"]
        lines += syntax.descriptor_lines(f"k{number}", directives)
    return "\n".join([*lines, ""])


@pytest.mark.parametrize("id", IDS)
def test_unpacked_directives_pack_to_the_same_bytes(id):
    target = find_target(id)
    for _, packed in split_by_acceptance(target, 300)[0]:
        unpacked = descriptor.unpack_descriptor(packed, target)
        assert descriptor.pack_descriptor(unpacked, target) == packed


@pytest.mark.needs("llvm-mc-22", "ld.lld-22")
@pytest.mark.parametrize("id", IDS)
def test_bytes_and_refusals_are_those_of_llvm_mc(id):
    target = find_target(id)
    accepted, refused = split_by_acceptance(target, 300)
    theirs = llvm_object(assembly(target, [directives for directives, _ in accepted]), target)
    for (_, packed), kernel in zip(accepted, theirs.kernels.values(), strict=True):
        assert packed == kernel.descriptor_bytes[:16] + bytes(8) + kernel.descriptor_bytes[24:]
    for directives in refused[:6]:
        with pytest.raises(llvm.ToolError):
            llvm_object(assembly(target, [directives]), target)
