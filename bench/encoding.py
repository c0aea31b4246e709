"""Have LLVM's tools referee our code objects, over the corpus.

    python -m bench.encoding            what we compile
    python -m bench.encoding assembler  what we assemble from the baseline's assembly
    python -m bench.encoding disasm     the baseline's code objects, disassembled and put back

Exits with status 1 if any file has a fault.
"""

import argparse
import re
import tempfile
from pathlib import Path

from bench import corpus, llvm
from bench.sweep import describe, sweep
from wavesmith.assembler import assemble
from wavesmith.codeobject import elf
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.validate import validate_kernels, validate_object
from wavesmith.isa.target import Target


def differences(ours: CodeObject, theirs: CodeObject) -> list[str]:
    """How two objects differ in anything that a loader sees."""
    views = {
        "target": lambda code: (code.target.id, code.version),
        "metadata": lambda code: code.metadata,
        "descriptors": lambda code: {n: k.descriptor_bytes for n, k in code.kernels.items()},
        "sections": lambda code: [(s.name, s.address, s.size_bytes) for s in _filled(code)],
        "contents": lambda code: [bytes(section.data) for section in _filled(code)],
        "exported symbols": _exports,
        "relocations": _relocations,
    }
    return [f"{what} differ" for what, view in views.items() if view(ours) != view(theirs)]


def _filled(code: CodeObject) -> list[elf.Section]:
    return [section for section in code.sections if section.size_bytes]


def _exports(code: CodeObject) -> set[tuple]:
    exported = [symbol for symbol in code.module.symbols if symbol.binding != elf.LOCAL]
    return {(s.name, s.address, s.size_bytes, s.kind, s.binding, s.visibility) for s in exported}


def _relocations(code: CodeObject) -> set[tuple]:
    return {
        (section.address + r.offset_bytes, r.kind, r.symbol and r.symbol.name, r.addend)
        for section in code.sections
        for r in section.relocations
    }


def llvm_object(text: str, target: Target) -> CodeObject:
    """What llvm-mc and ld.lld make of the text, given the target's settings and wave size."""
    settings = [setting[-1] + setting[:-1] for setting in target.id.split(":")[1:]]
    features = ",".join([f"+wavefrontsize{target.wave_size}", *settings])
    machine = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={target.name}", f"-mattr={features}"]
    with tempfile.TemporaryDirectory() as folder:
        llvm.run("llvm-mc-22", *machine, "-filetype=obj", "-o", "k.o", stdin=text, cwd=Path(folder))
        llvm.run("ld.lld-22", "-shared", "k.o", "-o", "k.hsaco", cwd=Path(folder))
        return CodeObject(Path(folder, "k.hsaco").read_bytes())


def objdump_faults(code: CodeObject) -> list[str]:
    with tempfile.NamedTemporaryFile(suffix=".hsaco") as file:
        file.write(bytes(code))
        file.flush()
        listing = llvm.run("llvm-objdump-22", "-d", f"--mcpu={code.target.name}", Path(file.name))
    undecoded = re.findall(r"^\t(\.long .*|<unknown>.*|.*invalid.*)$", listing, re.MULTILINE)
    return [f"llvm-objdump cannot decode {line.split('//')[0].strip()}" for line in undecoded[:3]]


def reassembly_faults(code: CodeObject, text: str) -> list[str]:
    """Both assemblers must make `code` of `text`."""
    by_llvm = llvm_object(text, code.target)
    faults = [f"from llvm-mc, {fault}" for fault in differences(code, by_llvm)]
    return faults + [f"from us, {fault}" for fault in differences(code, assemble(text).code())]


def compiler_faults(entry: corpus.Entry) -> list[str]:
    code = entry.compile()
    return objdump_faults(code) + reassembly_faults(code, code.assembly) + validate_object(code)


def assembler_faults(entry: corpus.Entry) -> list[str]:
    text = entry.baseline_assembly().read_text("utf-8")
    code = assemble(text).code()
    # ld.lld reorders mergeable constants, and we do not.
    plain = re.sub(r',"aMS?",@progbits,\d+', '.plain,"a",@progbits', text)
    if entry.facts():
        plain = _for_llvm_22(plain, code)
    if plain == text:
        theirs = entry.baseline_object().read_bytes()
    else:
        theirs = llvm.assemble(plain, entry.target)
    return differences(code, CodeObject(theirs)) + validate_kernels(code)


def _for_llvm_22(text: str, code: CodeObject) -> str:
    """Triton's newer LLVM has another triple, and a function that llvm-mc 22 lacks."""
    text = re.sub(
        r'\.amdgcn_target ".*"', f'.amdgcn_target "{elf.TRIPLE_PREFIX}{code.target.id}"', text
    )
    (kernel,) = code.kernels
    lines = min(-(-code.symbols[kernel].size_bytes // 128), 63)
    return re.sub(r"instprefsize\(.*?\)", str(lines), text)


def disasm_faults(entry: corpus.Entry) -> list[str]:
    code = CodeObject(entry.baseline_object().read_bytes())
    return reassembly_faults(code, code.disassemble())


SWEEPS = {"compiler": compiler_faults, "assembler": assembler_faults, "disasm": disasm_faults}


def examine(job: tuple[str, corpus.Entry]) -> list[str]:
    name, entry = job
    try:
        return SWEEPS[name](entry)
    except Exception as error:
        return [describe(error)]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.encoding",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("what", nargs="?", choices=SWEEPS, default="compiler")
    corpus.add_options(parser)
    parser.set_defaults(target=corpus.ALL_TARGETS)
    options = parser.parse_args()
    entries = corpus.select(options)
    failed = 0
    for (_, entry), faults in sweep(examine, [(options.what, e) for e in entries], options.jobs):
        failed += bool(faults)
        for fault in faults[:5]:
            print(f"{entry}: {fault}", flush=True)
    print(f"{len(entries) - failed} of {len(entries)} files have no fault")
    return 1 if failed else 0


if __name__ == "__main__":
    raise SystemExit(main())
