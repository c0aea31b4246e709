"""What `bench.fuzz` feeds to each parser, and how far it lets an accepted input go.

Imports stand in the functions, because atheris instruments a module only as it is imported.
"""

import re
import struct
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/wavesmith"
_SEED_BYTES = 6000
_RULES_IN_A_SEED = 4


class Target(NamedTuple):
    seeds: Callable[[], list[bytes]]
    read: Callable[[bytes], object]
    is_text: bool = True


def _files(pattern):
    found = [path.read_bytes() for path in sorted(ROOT.glob(pattern))]
    return [data for data in found if len(data) <= _SEED_BYTES]


def _without_comments(texts, marker):
    return [re.sub(rb"(?m)^\s*" + marker + rb".*\n", b"", text) for text in texts]


def _text(data):
    from wavesmith.files import decode_text

    return decode_text(data)


def _ir_seeds():
    from tests.support.random_kernels import FEATURES, generate, make_case

    made = [make_case(generate(seed, 64, set(FEATURES), 1)).text.encode() for seed in range(40)]
    made = [text for text in made if len(text) <= _SEED_BYTES]
    return _without_comments([*_files("tests/cases/*.ll"), *_files("src/*/demo/*.ll"), *made], b";")


def _compile_ir(data):
    from wavesmith.pipeline.driver import compile_texts
    from wavesmith.pipeline.options import Options

    options = Options()
    options.target, options.show = "gfx942", str
    return compile_texts([_text(data)], ["fuzzed.ll"], options)


def _assembly_seeds():
    printed = [_compile_ir(seed).assembly.encode() for seed in _files("tests/cases/*.ll")[:4]]
    return _without_comments(_files("tests/**/*.s") + printed, b"(;|//)")


def _assemble(data):
    from wavesmith.assembler import assemble

    if re.search(rb"(?i)\.inc", data):  # .include and .incbin would read this machine's files
        return None
    return assemble(_text(data), "" if b".amdgcn_target" in data else "gfx942").code()


def _rule_seeds():
    seeds = _files("tests/rules/*.rules")
    for path in sorted(PACKAGE.glob("*/*.rules")):
        seeds += _self_contained(_without_comments([path.read_bytes()], b"#")[0])
    return seeds


def _self_contained(text):
    """Runs of a few statements that can be read without the rest of their file."""
    from wavesmith.errors import InputError

    version, *statements = re.split(rb"\n+(?=\S)", text.strip())
    for start in range(0, len(statements), _RULES_IN_A_SEED):
        seed = b"\n".join([version, *statements[start : start + _RULES_IN_A_SEED]])
        try:
            _check_rules(seed)
        except InputError:
            continue
        yield seed


def _check_rules(data):
    from wavesmith.rules.reader import parse_rules
    from wavesmith.rules.review import check_rules

    return check_rules(parse_rules(_text(data)), [])


def _object_seeds():
    objects = [bytes(_compile_ir(seed)) for seed in _files("tests/cases/*.ll")[:4]]
    objects += [bytes(_assemble(seed)) for seed in _files("tests/cases/*gfx1100.ok.s")[:2]]
    label = b"hipv4-amdgcn-amd-amdhsa--gfx942"
    entry = struct.pack("<QQQQ", 1, 56 + len(label), len(objects[0]), len(label))
    bundle = b"__CLANG_OFFLOAD_BUNDLE__" + entry + label + objects[0]
    packed = zlib.compress(bundle)
    header = b"CCOB" + struct.pack("<HHIIQ", 2, 0, 24 + len(packed), len(bundle), 0)
    return [*objects, bundle, header + packed]


def _read_object(data):
    from wavesmith.checker.inputs import check
    from wavesmith.codeobject.bundle import find_code_objects
    from wavesmith.codeobject.reader import CodeObject

    for _, contents in find_code_objects(data):
        code = CodeObject(contents)
        code.disassemble()
        check(code)


def _model_seeds():
    page = (ROOT / "docs/models.md").read_bytes()
    examples = re.findall(rb"(?s)```toml\n(.*?)```", page)
    return _without_comments(_files("tests/model/*.toml") + examples[1:], b"#")


def _check_model(data):
    from wavesmith.model.check import check_processor
    from wavesmith.model.processor import Processor
    from wavesmith.model.reader import read_description

    with tempfile.NamedTemporaryFile(suffix=".toml", buffering=0) as file:
        file.write(data)
        processor = Processor(read_description(file.name))
    check_processor(processor)
    return [processor.explain(each) for each in processor.instructions.values()]


TARGETS = {
    "ir": Target(_ir_seeds, _compile_ir),
    "assembly": Target(_assembly_seeds, _assemble),
    "rules": Target(_rule_seeds, _check_rules),
    "object": Target(_object_seeds, _read_object, is_text=False),
    "model": Target(_model_seeds, _check_model),
}
