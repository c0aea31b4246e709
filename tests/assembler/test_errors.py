import random
from pathlib import Path

import pytest

from wavesmith.assembler import assemble
from wavesmith.assembler.inline import parse_inline
from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import find_target

CASES = Path(__file__).parents[1] / "cases"
KERNEL = "k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{}\n.end_amdhsa_kernel"
COUNTS = ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n"
METADATA = ".amdgpu_metadata\n{}\n.end_amdgpu_metadata"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("s_nop 0\nv_frob v0", 2, "unknown instruction"),
        ("\n.frob 1", 2, "unknown directive"),
        ("s_nop 0\ns_branch nowhere", 2, "'nowhere' is not defined"),
        ("s_branch 1f", 1, "'1f' is not defined"),
        ("v_mov_b32 v0, vv1", 1, "'vv1' is not defined"),
        ("s_mov_b32 s0, x@rel32@lo", 1, "never defined"),
        ("x: s_mov_b32 s0, x@abs32@lo", 1, "32 bits"),
        ("x: s_mov_b32 s0, x@frob", 1, "unknown relocation"),
        ("s_branch x\n.fill 32768, 4\nx:", 1, "32768 dwords"),
        ("a:\na:", 2, "already defined"),
        ("a:\na = 1", 2, "already a label"),
        ("a = b\nb = a\n.long a", 3, "itself"),
        ("a:\n.quad a * 2", 2, "neither a number nor an address"),
        (".long @5", 1, "expected a name"),
        (".byte 256", 1, "does not fit"),
        (".long 1 / 0", 1, "division by zero"),
        (".if x\n.endif", 1, "'x' is not defined"),
        ("\n.if 1\ns_nop 0", 2, ".endif"),
        ("\n.if 0\ns_nop 0", 2, ".endif"),
        (".else", 1, "has no .if"),
        (".macro m\ns_nop 0", 1, ".endm"),
        (".macro m a:req\n.endm\nm", 3, "needs a value for 'a'"),
        (".macro m a\n.endm\nm 1, 2", 3, "too many"),
        (".macro m\nbad\n.endm\n\nm", 2, "in m, from k.s:5"),
        ("\n/* open", 2, "never ends"),
        ('.include "missing.s"', 1, "cannot find"),
        ('.error "stop here"', 1, "stop here"),
        (".rodata\ns_nop 0", 2, "not code"),
        (".byte 1\ns_nop 0", 2, "dword boundary"),
        (".bss\n.long 1", 2, "only zeros"),
        ('.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"', 1, "the file is for gfx1100"),
        (KERNEL.format(COUNTS), 3, "needs .amdhsa_accum_offset"),
        (KERNEL.format(COUNTS + ".amdhsa_accum_offset 12"), 3, "beyond"),
        (KERNEL.format(COUNTS + ".amdhsa_wavefront_size32 1"), 6, "has no directive"),
        (KERNEL.format(COUNTS + ".amdhsa_ieee_mode 2"), 6, "must be 0 to 1"),
        (KERNEL.format(COUNTS + COUNTS), 6, "repeated"),
        (METADATA.format("a: 1\nb: ]"), 3, "not YAML"),
        (METADATA.format("amdhsa.version: [1, 2]\namdhsa.kernels: [{.name: k}]"), 1, ".symbol"),
        (METADATA.format("a: &x 1\nb: *x"), 1, "aliases"),
    ],
)
def test_error_names_its_line_and_cause(text, line, message):
    with pytest.raises((InputError, Unsupported)) as caught:
        assemble(text, "gfx942", "k.s").code()
    assert (caught.value.file, caught.value.line) == ("k.s", line)
    assert message in caught.value.message


def test_target_is_needed():
    with pytest.raises(InputError, match="--target"):
        assemble("s_endpgm")


@pytest.mark.parametrize(
    "text",
    [
        ".rept 1000000000000\ns_nop 0\n.endr",
        ".rept 1000000000000\ns_nop \\+\n.endr",
        ".rept 100000\n.rept 100000\ns_nop 0\n.endr\n.endr",
        ".macro m\nm\n.endm\nm",
        ".macro m a\nm \\a\\a\\a\\a\n.endm\nm x",
        ".fill 1000000000000, 8",
        ".bss\n.zero 1000000000000",
        ".p2align 40",
        '.rept 300\n.section s\\+,"a"\n.byte 1\n.endr',
        METADATA.format("[" * 100_000),
        ".long " + "(" * 100_000,
    ],
    ids=lambda text: text[:30],
)
def test_runaway_input_is_refused_quickly(text):
    with pytest.raises((InputError, Unsupported), match="limit|deeper|depth"):
        assemble(text, "gfx942")


def test_file_that_includes_itself(tmp_path):
    path = tmp_path / "k.s"
    path.write_text('.include "k.s"')
    with pytest.raises(Unsupported, match="limit"):
        assemble(path.read_text(), "gfx942", str(path))


def test_long_chain_of_later_names():
    chain = "".join(f"a{n} = a{n + 1} + 1\n" for n in range(3000))
    code = assemble(f".long a0\n{chain}a3000 = 0", "gfx942").code()
    assert int.from_bytes(code.sections[0].data, "little") == 3000


def test_mutated_text_raises_only_our_errors():
    text = (CASES / "wait_on_one_path_gfx942.ok.s").read_text()
    rng = random.Random(1)
    refused = 0
    for _ in range(300):
        at = rng.randrange(text.index(".amdgcn_target"), len(text))
        junk = rng.choice(["", "\n", '"', "(", "-", ":", "\0", "é", "9" * 30, ",", "/*", "@", "."])
        try:
            assemble(text[:at] + junk + text[at + rng.randrange(4) :]).routines()
        except (InputError, Unsupported):
            refused += 1
    assert 100 < refused < 300


def test_inline_assembly():
    insts = parse_inline("s_nop 1 ; first\n\tv_mov_b32 v1, s2\n", find_target("gfx942"), 7)
    assert [(inst.op.name, inst.line) for inst in insts] == [("s_nop", 7), ("v_mov_b32_e32", 7)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("again: s_nop 0", "label 'again'"),
        ("s_cbranch_scc0 3", "s_cbranch_scc0"),
        (".rept 2", ".rept"),
        ("s_mov_b32 s0, table@rel32@lo", "table"),
    ],
)
def test_inline_assembly_refuses_by_name(text, named):
    with pytest.raises(Unsupported, match=named) as caught:
        parse_inline(text, find_target("gfx942"), 7)
    assert caught.value.line == 7
