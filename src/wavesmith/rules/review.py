"""Check and prove lists of rules. Each function gives one verdict for each name, in order.

>>> from wavesmith.rules.reader import parse_rules
>>> rules = parse_rules("version 1\\nhalve: lshr(add(x, x), 1) -> x")
>>> [verdict.status for verdict in check_rules(rules) + prove_rules(rules)]
['ok', 'refuted']
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from wavesmith.rules import cache
from wavesmith.rules.inference import Typing, infer
from wavesmith.rules.model import LLVM, IllTyped, Rule
from wavesmith.rules.orders import orders
from wavesmith.rules.overlap import Overlaps
from wavesmith.rules.typed import TypedRule, check_rule
from wavesmith.rules.verdict import ILL_TYPED, OK, PROVED, STATUSES, UNKNOWN, Verdict

DEFAULT_SECONDS = 60.0


def check_rules(rules: Sequence[Rule], later: Sequence[Rule] = ()) -> list[Verdict]:
    """Infer types, and warn of shadowed rules and cycles. `later` rules are tried after these."""
    checked = [_check(rule) for rule in rules]
    ours = [typed for _, typed in checked if typed]
    overlaps = Overlaps([*ours, *map(check_rule, later)] if ours else [])
    for verdict, typed in checked:
        if typed and (winners := overlaps.shadows(typed)):
            verdict.shadowed_by = winners
        elif typed:
            verdict.cycle = overlaps.cycle(typed)
    return _merge(verdict for verdict, _ in checked)


def prove_rules(
    rules: Sequence[Rule], seconds: float = DEFAULT_SECONDS, jobs: int = 1, cached: bool = True
) -> list[Verdict]:
    """The solver gets that many seconds for each instance of a rule."""
    verdicts = [_check(rule)[0] for rule in rules]
    for rule, verdict in zip(rules, verdicts, strict=True):
        if cached and verdict.status == OK and (widths := cache.recall(rule)):
            verdict.status, verdict.message = PROVED, widths
    open_places = [at for at, verdict in enumerate(verdicts) if verdict.status == OK]
    work = partial(_prove, seconds=seconds, cached=cached), [rules[at] for at in open_places]
    if min(jobs, len(open_places)) > 1:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(jobs, len(open_places))) as pool:
            proofs = list(pool.map(*work))
    else:
        proofs = list(map(*work))
    for at, proof in zip(open_places, proofs, strict=True):
        proof.explanation = verdicts[at].explanation
        verdicts[at] = proof
    return _merge(verdicts)


def _infer_imported(rule: Rule) -> Typing:
    return infer(rule.match, rule.apply, lambda inst: inst.signature)


def _check(rule: Rule) -> tuple[Verdict, TypedRule | None]:
    if rule.obstacle:
        return Verdict.of(rule, UNKNOWN, rule.obstacle), None
    try:
        typed = None if rule.stage == LLVM else check_rule(rule)
        typing = typed.typing if typed else _infer_imported(rule)
        if typed:
            orders(typed)  # there may be too many
    except IllTyped as error:
        return Verdict(
            rule.name, ILL_TYPED, rule.file, error.line or rule.line, error.message
        ), None
    verdict = Verdict.of(rule, OK)
    verdict.explanation = _explain(typing)
    return verdict, typed


def _explain(typing: Typing) -> list[str]:
    names = {m.name: str(m) for group in typing.classes for m in group.members}
    lines = [
        f"class {{{', '.join(map(str, group.members))}}}" + f": {group.type}" * bool(group.type)
        for group in typing.classes
    ]
    for name, type in typing.inferred.items():
        witness = typing.class_of[name].witness
        lines.append(
            f"infer {names[name]}: {type.replace(f'({witness})', f'({names.get(witness)})')}"
        )
    return lines


def _prove(rule: Rule, seconds: float, cached: bool) -> Verdict:
    # z3 and NumPy are slow to import, and a cached proof needs neither.
    if rule.stage == LLVM:
        from wavesmith.rules.tablegen.prove import prove_imported

        verdict = prove_imported(rule, _infer_imported(rule), seconds)
    else:
        from wavesmith.rules.prove.native import prove_rule

        verdict = prove_rule(check_rule(rule), seconds)
    if cached and verdict.status == PROVED:
        cache.remember(rule, verdict.message)
    return verdict


def _merge(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """A rule is as good as its worst alternative, and shadowed only if they all are."""
    groups: dict[tuple[str, str], list[Verdict]] = {}
    for verdict in verdicts:
        groups.setdefault((verdict.file, verdict.name), []).append(verdict)
    merged = []
    for group in groups.values():
        worst = max(group, key=lambda each: (STATUSES.index(each.status), bool(each.cycle)))
        if not all(each.shadowed_by for each in group):
            worst.shadowed_by = []
        merged.append(worst)
    return merged
