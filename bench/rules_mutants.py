"""Mutate the built-in rules, and see that the prover catches every mutant that is wrong.

A refuted mutant's counterexample has been replayed on the emulator's arithmetic. One that is still
proved is tested without the solver, on many inputs, and must be right on them all.
"""

import argparse
import functools
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bench.sweep import add_jobs_option, sweep
from tests.support.rule_trials import goes_wrong
from wavesmith.ir import generic as g
from wavesmith.isa.table import opcodes
from wavesmith.rules.expressions import number
from wavesmith.rules.model import Expression, IllTyped, Instruction, Rule, operands
from wavesmith.rules.opcodes import GENERIC, is_machine, targets
from wavesmith.rules.prove.native import prove_rule
from wavesmith.rules.reader import built_in_rules
from wavesmith.rules.typed import check_rule
from wavesmith.rules.verdict import PROVED, REFUTED
from wavesmith.semantics.instruction import DEFINITIONS

KINDS = ("operand", "opcode", "constant", "guard")
OTHER_OPERATOR = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
OTHER_OPERATOR |= {"+": "-", "&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<"}


def altered(expression: Expression) -> Iterator[Expression]:
    word, parts = expression
    if word.isdigit():
        yield from (number(int(word) + 1), number(int(word) - 1))
    elif word in OTHER_OPERATOR:
        yield Expression(OTHER_OPERATOR[word], parts)
    for index, part in enumerate(parts):
        yield from (Expression(word, _with(parts, index, other)) for other in altered(part))


def _with(items: tuple, index: int, item) -> tuple:
    return (*items[:index], item, *items[index + 1 :])


@functools.cache
def similar_opcodes(opcode: str) -> list[str]:
    if opcode in GENERIC:
        signature = g.SIGNATURES[GENERIC[opcode].index]
        return [name for name, op in GENERIC.items() if g.SIGNATURES[op.index] == signature]
    if not is_machine(opcode) or opcode not in DEFINITIONS:
        return []
    table, model = opcodes(targets()[0]), DEFINITIONS[opcode]
    return [
        name
        for name, other in DEFINITIONS.items()
        if (name[0], other.arguments, other.results) == (opcode[0], model.arguments, model.results)
        and (name in table or f"{name}_e64" in table)
    ]


def mutated(rule: Rule, inst: Instruction, kind: str) -> Iterator[Instruction]:
    if kind == "opcode":
        yield from (replace(inst, opcode=name) for name in similar_opcodes(inst.opcode))
    leaves = {o.name: replace(o, constant=False, value=None, type="") for o in operands(rule.match)}
    for index, src in enumerate(inst.sources):
        others = []
        if kind == "operand" and inst in rule.apply:
            others = [other for name, other in leaves.items() if name not in (src.name, "root")]
        elif kind == "constant" and src.value:
            others = [replace(src, value=value) for value in altered(src.value)]
        yield from (replace(inst, sources=_with(inst.sources, index, other)) for other in others)


def mutants(rule: Rule, kind: str) -> Iterator[Rule]:
    for index, condition in enumerate(rule.guard if kind == "guard" else ()):
        yield replace(rule, guard=rule.guard[:index] + rule.guard[index + 1 :])
        yield from (replace(rule, guard=_with(rule.guard, index, c)) for c in altered(condition))
    for side in ("match", "apply"):
        instructions = getattr(rule, side)
        for index, inst in enumerate(instructions):
            for other in mutated(rule, inst, kind):
                if other != inst:
                    yield replace(rule, **{side: _with(instructions, index, other)})


def is_well_typed(rule: Rule) -> bool:
    try:
        return bool(check_rule(rule))
    except IllTyped:
        return False


def sample(rules: list[Rule], per_kind: int, seed: int = 0) -> Iterator[tuple[str, Rule]]:
    generator = random.Random(seed)
    for rule in rules:
        for kind in KINDS:
            candidates = list(mutants(rule, kind))
            generator.shuffle(candidates)
            chosen = zip(range(per_kind), filter(is_well_typed, candidates), strict=False)
            yield from ((kind, mutant) for _, mutant in chosen)


def judge(item: tuple[str, Rule], seconds: float = 20) -> str:
    typed = check_rule(item[1])
    verdict = prove_rule(typed, seconds)
    if verdict.status == PROVED:
        return "PROVED BUT WRONG" if goes_wrong(typed) else "equivalent"
    if verdict.status == REFUTED:
        return "refuted: shift count" if "a shift" in verdict.message else "refuted and replayed"
    return "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.rules_mutants", description=__doc__)
    parser.add_argument("-n", "--per-kind", type=int, default=1, help="mutants of each rule")
    parser.add_argument("--seed", type=int, default=0)
    add_jobs_option(parser)
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
    items = sample(built_in_rules(), options.per_kind, options.seed)
    for (kind, mutant), outcome in sweep(judge, items, options.jobs):
        counts[kind][outcome] += 1
        if outcome in ("unknown", "PROVED BUT WRONG"):
            print(f"{mutant.name}, mutated in {kind}: {outcome}", flush=True)
    for kind, outcomes in counts.items():
        print(f"{kind}: " + ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common()))
    return int(any("PROVED BUT WRONG" in outcomes for outcomes in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
