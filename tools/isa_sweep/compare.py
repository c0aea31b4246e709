"""Compare the encoder, decoder, printer and parser with each other and with llvm-mc.

Each function returns the differences that it found.
"""

from __future__ import annotations

import re
import subprocess
from typing import NamedTuple

from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import SMEM
from wavesmith.isa.decode import decode
from wavesmith.isa.encode import encode, size_bytes
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import Target

_OPERAND_FIELDS = ("reg", "size", "bits", "width", "name")


class Difference(NamedTuple):
    kind: str
    text: str
    detail: str


# Where llvm-mc 22 is stricter than the hardware manuals, or disagrees with its own disassembler.
# Each is a kind of difference and a pattern for our text.
_KNOWN = (
    ("refused", r"^s_waitcnt_\w+ (?!null)"),  # an SGPR count
    ("refused", r"^s_(movrels|setpc|rfe|cbranch_join)\w* .*src_scc"),
    ("refused", r"^s_\w+_b96 ttmp"),
    ("refused", r"^v_(cvt_\w+8|ldexp_f16)_sdwa .*sext"),
    ("refused", r"^image_(sample|gather|get_lod|\w+_mip).*MSAA_ARRAY"),
    ("refused", r"^image_gather.*tfe.*d16"),
    ("refused", r"^v_\w+_f64.*(\||neg\(|abs\()(0x|lit)"),  # modifiers on an f64 literal
    (
        "refused",
        r"(([iub]|ldexp_f)16_sdwa|_e64_dpp) .*\d\.\d",
    ),  # a float in a 16-bit integer's place
    ("refused", r"TH_ATOMIC_NT_RETURN scope:SCOPE_SYS"),  # taken for a load's bypass
    ("refused", r"^v_dot2acc_f32_f16 .*lit\("),
    ("parse", r"\|lit\("),  # it overlooks lit() between bars
    ("parse", r"^v_pk_fmac_f16 .*\d\.\d"),  # it prints an inline float that it reads as a literal
)


def is_known(difference: Difference) -> bool:
    return any(
        kind == difference.kind and re.search(pattern, difference.text) for kind, pattern in _KNOWN
    )


def faults(found: list[Difference]) -> list[Difference]:
    return [each for each in found if each.kind != "spelling" and not is_known(each)]


class Assembled(NamedTuple):
    """What llvm-mc made of one line: its own spelling and the bytes, or its error and none."""

    text: str
    data: bytes


def contents(inst: Inst) -> tuple[object, ...]:
    """All that makes two instructions the same."""
    operands = [
        (type(operand), *(getattr(operand, name, None) for name in _OPERAND_FIELDS))
        for operand in [*inst.defs, *inst.srcs]
    ]
    return inst.op.name, operands, inst.mods


def round_trips(inst: Inst, target: Target) -> list[Difference]:
    """Decoding its bytes, and parsing its text, must each give the instruction back."""
    data, text = encode(inst, target), format_inst(inst, target)
    found = []
    if size_bytes(inst) != len(data):
        found.append(Difference("size", text, f"{size_bytes(inst)}, not {len(data)}"))
    for kind, again in (
        ("decode", lambda: decode(data, 0, target)[0]),
        ("parse", lambda: parse_inst(text, target)),
    ):
        try:
            other = again()
            if contents(other) != contents(inst) and not _has_two_readings(inst, other, target):
                found.append(
                    Difference(kind, text, f"{other.op.name}: {format_inst(other, target)}")
                )
        except InputError as error:
            found.append(Difference(kind, text, error.message))
    return found


def _has_two_readings(inst: Inst, other: Inst, target: Target) -> bool:
    """On RDNA, a scalar load's offset of NULL or 0 has the same bits as none."""
    return bool(inst.op.flags & SMEM) and encode(inst, target) == encode(other, target)


def _llvm_mc(target: Target) -> list[str]:
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target.name}", "-show-encoding"]
    return [*command, f"-mattr=+wavefrontsize{target.wave_size}"]


def assemble(lines: list[str], target: Target) -> list[Assembled]:
    command = _llvm_mc(target)
    results = _run(command, lines)
    # gfx1201 takes register halves only on request, and then takes nothing else.
    halves = [
        index
        for index, line in enumerate(lines)
        if not results[index].data and re.search(r"\d\.[lh]\b|16_e64.*op_sel", line)
    ]
    if halves and target.has("true16") and not target.has("true16_syntax"):
        command[-1] += ",+real-true16"
        for index, result in zip(halves, _run(command, [lines[i] for i in halves]), strict=True):
            results[index] = result
    return results


def _run(command: list[str], lines: list[str]) -> list[Assembled]:
    done = subprocess.run(command, input="\n".join(lines) + "\n", capture_output=True, text=True)
    if done.returncode < 0:
        if len(lines) == 1:
            return [Assembled("llvm-mc crashes", b"")]
        middle = len(lines) // 2
        return _run(command, lines[:middle]) + _run(command, lines[middle:])
    errors = dict(re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.M)[::-1])
    encodings = iter(re.findall(r"^\s*(.*?)\s*; encoding: \[(.*)\]", done.stdout, re.M))
    results = []
    for number in range(1, len(lines) + 1):
        if str(number) in errors:
            results.append(Assembled(errors[str(number)], b""))
        else:
            text, data = next(encodings)
            is_relocated = "A" in data
            results.append(
                Assembled(text, b"" if is_relocated else bytes.fromhex(re.sub("0x|,", "", data)))
            )
    return results


def against_assembler(insts: list[Inst], target: Target) -> list[Difference]:
    """llvm-mc must take our text, give our bytes, and spell it as we do or as we can parse."""
    texts = [format_inst(inst, target) for inst in insts]
    found = []
    for inst, text, theirs in zip(insts, texts, assemble(texts, target), strict=True):
        data = encode(inst, target)
        if not theirs.data:
            found.append(Difference("refused", text, theirs.text))
        elif theirs.data != data:
            found.append(Difference("bytes", text, f"{data.hex()}, not {theirs.data.hex()}"))
        elif theirs.text.split() != text.split():
            found.append(Difference("spelling", text, theirs.text))
    spellings = [difference.detail for difference in found if difference.kind == "spelling"]
    return found + against_their_text(spellings, target)


def against_their_text(lines: list[str], target: Target) -> list[Difference]:
    """What llvm-mc assembles, we must assemble to the same bytes."""
    found = []
    for text, theirs in zip(lines, assemble(lines, target), strict=True):
        found += _parses_to(text, theirs.data, target) if theirs.data else []
    return found


def against_disassembly(texts: dict[bytes, str], target: Target) -> list[Difference]:
    """We must decode these bytes, to what llvm-mc makes of the text that LLVM gave them.

    That is not always the same bytes: other assemblers fill unused fields differently.
    """
    found = []
    assembled = assemble(list(texts.values()), target)
    for (data, text), theirs in zip(texts.items(), assembled, strict=True):
        try:
            inst, size = decode(data, 0, target)
            ours = encode(inst, target)
        except InputError as error:
            found.append(Difference("decode", text, error.message))
            continue
        if size != len(data) or ours not in (data, theirs.data):
            found.append(Difference("bytes", text, f"{ours.hex()}, not {data.hex()}"))
        elif format_inst(inst, target).split() != text.split():
            found.append(Difference("spelling", format_inst(inst, target), text))
        found += round_trips(inst, target)
        found += _parses_to(text, theirs.data, target) if theirs.data else []
    return found


def _parses_to(text: str, data: bytes, target: Target) -> list[Difference]:
    try:
        ours = encode(parse_inst(text, target), target)
    except InputError as error:
        return [Difference("parse", text, error.message)]
    return [] if ours == data else [Difference("parse", text, f"{ours.hex()}, not {data.hex()}")]
