"""Compare our type inference with llvm-tblgen's, on generated GlobalISel rules.

Where the two disagree, llvm-tblgen's own classes must show one of the differences that
docs/rules.md lists.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from wavesmith.rules.inference import infer
from wavesmith.rules.model import IllTyped, Rule, definitions, operands
from wavesmith.rules.tablegen.reader import read_tablegen
from wavesmith.rules.tablegen.records import COMBINE_TD, TARGET_TD, find_tablegen

# The numbers of results and of sources.
OPCODES = {
    **dict.fromkeys(("G_ADD", "G_SUB", "G_MUL", "G_AND", "G_XOR", "G_SHL", "G_PTR_ADD"), (1, 2)),
    **dict.fromkeys(("G_FNEG", "G_FREEZE", "G_ZEXT", "G_TRUNC", "COPY"), (1, 1)),
    **dict.fromkeys(("G_SELECT", "G_FSHL", "G_BUILD_VECTOR", "G_CONCAT_VECTORS"), (1, 3)),
    "G_MERGE_VALUES": (1, 2),
    "G_UNMERGE_VALUES": (3, 1),
    "G_UADDO": (2, 2),
}
COMMON = ("G_ADD", "G_SUB", "G_MUL", "G_AND", "G_XOR", "G_FNEG")
PRELUDE = f'include "{TARGET_TD}" include "{COMBINE_TD}" def I : InstrInfo; '
PRELUDE += "def T : Target { let InstructionSet = I; }"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.matched: list[str] = []
        self.count = 0

    def rule(self, name: str) -> str:
        match = self.instruction("d", 2, is_match=True)
        apply = self.instruction("d", 2, is_match=False)
        sides = f"(match {', '.join(match)}), (apply {', '.join(apply)})"
        return f"def {name} : GICombineRule<(defs root:$d), {sides}>;"

    def instruction(self, result: str, depth: int, is_match: bool) -> list[str]:
        """It, after those that it reads."""
        names = [name for name, (count, _) in OPCODES.items() if count == 1 or result != "d"]
        opcode = self.random.choice(COMMON if self.random.random() < 0.6 else names)
        results = [result, *(self.fresh(is_match) for _ in range(OPCODES[opcode][0] - 1))]
        before, items = [], [self.typed(name, is_match) for name in results]
        for _ in range(OPCODES[opcode][1]):
            dice = self.random.random()
            if dice < 0.15 and opcode != "COPY":
                number = self.random.randrange(-1, 9)
                items.append(f"(i32 {number})" if dice < 0.02 else str(number))
            elif dice < 0.4 and depth:
                name = self.fresh(is_match)
                before += self.instruction(name, depth - 1, is_match)
                items.append(f"${name}")
            else:
                items.append(self.typed(self.leaf(is_match), is_match))
        return [*before, f"({opcode} {', '.join(items)})"]

    def fresh(self, is_match: bool) -> str:
        self.count += 1
        return f"{'m' if is_match else 't'}{self.count}"

    def leaf(self, is_match: bool) -> str:
        if is_match:
            self.matched.append(self.random.choice("abcxy"))
            return self.matched[-1]
        return self.random.choice(self.matched)

    def typed(self, name: str, is_match: bool) -> str:
        dice = self.random.random()
        if name[0] == "t" and dice > 0.9:
            return f'GITypeOf<"${self.random.choice(self.matched)}">:${name}'
        if dice < (0.1 if name[0] == "t" else 0.05 * is_match):
            return f"{self.random.choice(('i32', 'i32', 'i64'))}:${name}"
        return f"${name}"


def generate_rules(count: int) -> list[str]:
    rules: list[str] = []
    seed = 0
    while len(rules) < count:
        seed += 1
        try:
            rules.append(Generator(seed).rule(f"r{len(rules)}"))
        except IndexError:  # it matched no name for the apply to use
            continue
    return rules


@dataclass
class Upstream:
    """What llvm-tblgen says of one rule."""

    match_groups: list[set[str]] = field(default_factory=list)
    classes: list[set[str]] = field(default_factory=list)
    inferred: list[tuple[str, str]] = field(default_factory=list)  # name or number, and witness
    error: str = ""


def _groups(text: str) -> list[set[str]]:
    return [set(names.split(", ")) for names in re.findall(r"\[([^\]]+)\]", text)]


def ask_tablegen(path: Path, count: int) -> list[Upstream]:
    program, folders = find_tablegen()
    switches = ["-gen-global-isel-combiner", "-combiners=C", "-gicombiner-debug-typeinfer"]
    command = [program, *(f"-I{folder}" for folder in folders), *switches, str(path)]
    answers = [Upstream() for _ in range(count)]
    for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines():
        if found := re.match(r"Rule Operand Type Equivalence Classes for r(\d+)", line):
            answer = answers[int(found[1])]
        elif re.match(r"\s+Groups for \w+_match_", line):
            answer.match_groups += _groups(line)
        elif line.startswith("Final Type"):
            answer.classes = _groups(line)
        elif found := re.match(r"INFER: \w+ \$?(\S+) -> GITypeOf<\$(\w+)>", line):
            answer.inferred.append((found[1], found[2]))
        elif (found := re.search(r":(\d+):\d+: error: (.*)", line)) and int(found[1]) < count + 2:
            answers[int(found[1]) - 2].error = found[2]
    return answers


def merged(groups: list[set[str]]) -> list[set[str]]:
    classes: list[set[str]] = []
    for group in groups:
        touching = [names for names in classes if names & group]
        classes = [names for names in classes if not names & group] + [group.union(*touching)]
    return classes


def links(instructions) -> list[set[str]]:
    """What llvm-tblgen's classes leave out: copies, typeof, and unnamed immediates."""
    found = [{o.name, o.type[7:-1]} for o in operands(instructions) if "typeof" in o.type]
    for inst in instructions:
        sources = inst.signature.split("->")[0].replace("...", "").split()
        kinds = inst.signature.replace("...", "").split("->")[1].split()
        kinds += kinds[-1:] * (len(inst.results) - len(kinds))
        kinds += sources + sources[-1:] * (len(inst.sources) - len(sources))
        for kind in set(kinds) - {"?"}:
            group = [o for o, k in zip(inst.operands, kinds, strict=True) if k == kind]
            if inst.opcode == "COPY" or any(o.constant for o in group):
                found.append({o.name for o in group})
    return found


def reason_to_reject(rule: Rule, upstream: Upstream) -> str:
    everything = operands(rule.match + rule.apply)
    matched = {o.name for o in operands(rule.match)}
    alone = [{o.name} for o in everything]
    known = merged(alone + upstream.match_groups + links(rule.match))

    def types(names: set[str]) -> set[str]:
        return {o.type for o in everything if o.name in names and o.type[:1] == "i"}

    for names in merged(known + upstream.classes + links(rule.apply)):
        parts = [part for part in known if part <= names & matched]
        if len(types(names)) > 1:
            return "we reject two types in one class"
        if not all(map(types, parts)) and (len(parts) > 1 or types(names)):
            return "we reject an equality that the match never guarantees"
        if not parts and not types(names) and any(name[0] == "%" for name in names):
            return "we reject an immediate without a type"
    return ""


def compare(rule: Rule, upstream: Upstream) -> str:
    """The kind of outcome; empty if it is not a listed one."""
    try:
        typing = infer(rule.match, rule.apply, lambda inst: inst.signature)
    except IllTyped:
        return "both reject" if upstream.error else reason_to_reject(rule, upstream)
    alone = [{name} for name in typing.class_of]
    expected = merged(alone + upstream.classes + links(rule.match + rule.apply))
    ours = [{member.name for member in group.members} for group in typing.classes]
    if sorted(map(sorted, expected)) != sorted(map(sorted, ours)) or reason_to_reject(
        rule, upstream
    ):
        return ""
    for text, witness in upstream.inferred:
        group = typing.class_of[witness]
        if not any(str(m) == text and m.name in typing.inferred for m in group.members):
            return ""
        if (witness in definitions(rule.match)) != (group.witness in definitions(rule.match)):
            return "both accept" if links(rule.match + rule.apply) else ""
    if not upstream.error:
        return "both accept"
    if untyped := re.match(r"def of a new register '(\w+)'", upstream.error):
        theirs = next((names for names in upstream.classes if untyped[1] in names), set())
        if not theirs & {o.name for o in operands(rule.match)}:
            return "we infer from a written type, a typeof or a COPY"
    return ""


def run(count: int) -> tuple[Counter[str], list[str]]:
    """The outcomes, and the rules whose outcome is not a listed one."""
    texts = generate_rules(count)
    names = ", ".join(f"r{index}" for index in range(count))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "generated.td")
        path.write_text("\n".join([PRELUDE, *texts, f'def C : GICombiner<"G", [{names}]>;\n']))
        pairs = zip(read_tablegen(str(path)), ask_tablegen(path, count), strict=True)
    outcomes = [compare(rule, upstream) for rule, upstream in pairs]
    return Counter(outcomes), [text for text, kind in zip(texts, outcomes, strict=True) if not kind]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.rules_inference", description=__doc__)
    parser.add_argument("-n", "--count", type=int, default=2000)
    outcomes, unlisted = run(parser.parse_args().count)
    print(*unlisted[:10], sep="\n", end="\n" * bool(unlisted))
    for kind, count in outcomes.most_common():
        print(f"{count:6} {kind or 'UNLISTED DIFFERENCE'}")
    return int(bool(unlisted))


if __name__ == "__main__":
    sys.exit(main())
