"""What `bench.fuzz` feeds to each parser, and how far it lets an accepted input go.

Imports stand in the functions, because atheris instruments a module only as it is imported.
"""

import ast
import io
import re
import struct
import tempfile
import zlib
from collections.abc import Callable
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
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


def _accepted(candidates, read):
    from wavesmith.errors import Error

    accepted = []
    for candidate in candidates:
        with suppress(Error):
            read(candidate)
            accepted.append(candidate)
    return accepted


def _quoted(pattern, read):
    """The inputs that the tests hold as strings, and the manual as examples."""
    texts = set()
    for path in ROOT.glob("tests/**/*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        texts |= {value.encode(errors="replace") for value in values if isinstance(value, str)}
    for path in ROOT.glob("docs/*.md"):
        texts.update(re.findall(rb"(?s)```\w*\n(.*?)```", path.read_bytes()))
    fitting = [text for text in texts if text.count(b"\n") > 2 and len(text) <= _SEED_BYTES]
    return _accepted(sorted(text for text in fitting if re.search(pattern, text)), read)


def _without_comments(texts, marker):
    return [re.sub(rb"(?m)^\s*" + marker + rb".*\n", b"", text) for text in texts]


@contextmanager
def _as_file(data, suffix):
    with tempfile.NamedTemporaryFile(suffix=suffix, buffering=0) as file:
        file.write(data)
        yield file.name


def _text(data):
    from wavesmith.files import decode_text

    return decode_text(data)


def _ir_seeds():
    from tests.support.random_kernels import FEATURES, generate, make_case

    made = [make_case(generate(seed, 64, set(FEATURES), 1)).text.encode() for seed in range(40)]
    made = [text for text in made if len(text) <= _SEED_BYTES]
    found = _files("tests/cases/*.ll") + _files("src/*/demo/*.ll") + made
    return _without_comments(found, b";") + _quoted(b"amdgpu_kernel", _compile_ir)


def _compile(data, file):
    from wavesmith.pipeline.driver import compile_texts
    from wavesmith.pipeline.options import Options

    named = re.search(rb"gfx(90a|950|1100|1201)", data)
    options = Options()
    options.target, options.show = named[0].decode() if named else "gfx942", str
    return compile_texts([_text(data)], [file], options)


def _compile_ir(data):
    return _compile(data, "fuzzed.ll")


def _assembly_seeds():
    printed = [_compile_ir(seed).assembly.encode() for seed in _files("tests/cases/*.ll")[:4]]
    found = _files("tests/**/*.s") + _files("examples/**/*.s") + printed
    return _without_comments(found, b"(;|//)") + _quoted(rb"(?m)^\s*(\.\w+ |[sv]_)", _assemble)


def _assemble(data):
    if re.search(rb"(?i)\.inc", data):  # .include and .incbin would read this machine's files
        return None
    return _compile(data, "fuzzed.s")


def _rule_seeds():
    seeds = _files("tests/rules/*.rules")
    for path in sorted(PACKAGE.glob("*/*.rules")):
        seeds += _self_contained(_without_comments([path.read_bytes()], b"[;#]")[0])
    return seeds


def _self_contained(text):
    """Runs of a few statements that can be read without the rest of their file."""
    version, *statements = re.split(rb"\n+(?=\S)", text.strip())
    heading = [version, next(line for line in statements if line.startswith(b"stage"))]
    starts = range(0, len(statements), _RULES_IN_A_SEED)
    runs = [b"\n".join([*heading, *statements[at : at + _RULES_IN_A_SEED]]) for at in starts]
    return _accepted(runs, _check_rules)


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

    with _as_file(data, ".toml") as path:
        processor = Processor(read_description(path))
    check_processor(processor)
    return [processor.explain(each) for each in processor.instructions.values()]


def _log_seeds():
    from wavesmith.advisor.log import LogWriter, TensorSpec

    stream = io.BytesIO()
    features = [TensorSpec("mask", "int64_t", (1, 3)), TensorSpec("progress", "float", (1,))]
    writer = LogWriter(stream, features, 1)
    writer.context("k")
    for column in range(2):
        writer.observation({"mask": [1, 1, 0], "progress": 0.5}, column)
        writer.outcome(column)
    return [stream.getvalue(), *_files("tests/advisor/*.log")]


def _read_log(data):
    from wavesmith.advisor.log import LogReader

    return list(LogReader(io.BytesIO(data)))


def _policy_seeds():
    return [(PACKAGE / "regalloc/learned.policy").read_bytes(), *_files("tests/advisor/*.policy")]


def _read_policy(data):
    from wavesmith.advisor.policies import load_network

    with _as_file(data, ".policy") as path:
        return load_network(path)


TARGETS = {
    "ir": Target(_ir_seeds, _compile_ir),
    "assembly": Target(_assembly_seeds, _assemble),
    "rules": Target(_rule_seeds, _check_rules),
    "object": Target(_object_seeds, _read_object, is_text=False),
    "model": Target(_model_seeds, _check_model),
    "log": Target(_log_seeds, _read_log),
    "policy": Target(_policy_seeds, _read_policy),
}
