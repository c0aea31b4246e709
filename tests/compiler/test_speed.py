"""The short cuts that make `compile` quick give what the long way gives."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest
from support.ir import kernel

import wavesmith
from bench.scale import SHAPES, made_up
from wavesmith.cli import compile as compile_command
from wavesmith.cli.main import full_parser, main
from wavesmith.cli.plain import PlainParser
from wavesmith.codeobject.message_pack import pack_metadata

DEMO = Path(wavesmith.__file__).parent / "demo" / "kernels.ll"
WORDS = """a.ll - -o -S -S=1 -O3 -O7 -O -j2 -mcpu=gfx942 --target --targ --fp-contract -filetype=obj
    --filetype -o= -o=-S --rules --stats -5 -- -D2""".split()


def parse_plainly(words):
    parser = PlainParser()
    compile_command.configure(parser)
    return parser.parse(list(words))


def test_the_plain_parser_agrees_with_argparse_or_gives_up():
    full = full_parser("compile")
    for words in itertools.product(WORDS, repeat=3):
        if (plain := parse_plainly(words)) is not None:
            expected = vars(full.parse_args(["compile", *words]))
            assert vars(plain) | {"command": "compile", "execute": expected["execute"]} == expected
    assert parse_plainly("a.ll b.ll -O3 -mcpu=gfx942 --fp-contract -o -".split()).output == "-"


def test_compiling_imports_little_of_the_standard_library(tmp_path):
    """The compiled build does not import `Final`; see setup.py."""
    command = ["compile", str(DEMO), "--target", "gfx1100", "-o", str(tmp_path / "k.hsaco")]
    script = f"""import sys, wavesmith.cli.main as m
assert m.main({command}) == 0
print(*[each.__file__ for name, each in sys.modules.items() if name.startswith("wavesmith.")])"""
    files = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    texts = [Path(file).read_text() for file in files if file.endswith(".py")]
    found = {line for text in texts for line in re.findall(r"^(?:from|import) .*", text, re.M)}
    names = {line.split()[1].partition(".")[0] for line in found - {"from typing import Final"}}
    assert names <= {"__future__", "wavesmith", "bisect", "gc", "heapq", "os", "struct", "sys"}


def test_metadata_is_packed_as_msgpack_packs_it():
    edges = [sign * 2**bits + d for sign in (1, -1) for bits in range(63) for d in (-1, 0, 1)]
    values = [None, True, False, 1.5, "é\udcff", (1, 2), 2**64 - 1, -(2**63), *edges]
    for size in (0, 15, 16, 31, 32, 255, 256, 65535, 65536):
        values += ["x" * size, b"x" * size, [0] * size]
    values += [{f"{key:02}": key for key in range(size)} for size in (0, 15, 16)]
    expected = msgpack.packb({"a": values, "b": 1}, unicode_errors="surrogateescape")
    assert pack_metadata({"b": 1, "a": values}) == expected
    with pytest.raises(wavesmith.InputError, match="cannot hold the number"):
        pack_metadata({"a": 2**64})


def test_one_files_kernels_in_parallel(tmp_path, capsys):
    table = "@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]"
    lookup = """%p = getelementptr i32, ptr addrspace(4) @table, i32 %t
        %v = load i32, ptr addrspace(4) %p
        store i32 %v, ptr addrspace(1) %out"""
    source = tmp_path / "k.ll"
    source.write_text(DEMO.read_text() + kernel(lookup, top=table))

    def outcome(*options):
        output = tmp_path / "k.out"
        status = main(["compile", str(source), "-mcpu=gfx942", "-o", str(output), *options])
        return status, output.read_bytes(), capsys.readouterr().err

    assert outcome("-j3", "--print-after", "waits") == outcome("--print-after", "waits")
    assert outcome("-j0", "-S") == outcome("-S")
    source.write_text(source.read_text().replace("%v = load", "call void @llvm.odd()\n%v = load"))
    assert outcome("-j3") == outcome() and outcome()[0] == 2


@pytest.mark.parametrize("shape", SHAPES)
def test_the_scale_benchmarks_kernels_keep_their_work(shape):
    code = wavesmith.compile(made_up(shape, 512), "gfx942", validate=True)
    assert code.assembly.count("global_store") == 32
