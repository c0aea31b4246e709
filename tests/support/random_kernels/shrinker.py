"""Make a failing kernel small, by edits that keep it well defined and still failing."""

import time
from collections.abc import Callable, Iterator

from .case import Case, make_case
from .model import Function, Kernel, Node, Pointer, Undefined, Vector, const, zero

Edit = list[tuple[object, str, object]]  # attributes to set: owner, name, value


def _without(kernel: Kernel, doomed: set) -> Edit:
    return [
        (block, "statements", [each for each in block.statements if each not in doomed])
        for function in kernel.functions()
        for block in function.reachable_blocks()
        if not doomed.isdisjoint(block.statements)
    ]


def _statements(kernel: Kernel) -> list:
    blocks = [block for function in kernel.functions() for block in function.reachable_blocks()]
    return [statement for block in blocks for statement in block.statements]


def _drop_statements(kernel: Kernel) -> Iterator[Edit]:
    """Runs of statements, from long to short, and from the end, where nothing depends on them."""
    length = len(_statements(kernel))
    while length := length // 2:
        statements = [statement for statement in _statements(kernel) if not statement.rigid]
        for end in range(len(statements), 0, -length):
            yield _without(kernel, set(statements[max(0, end - length) : end]))
            yield from _drop_unread(kernel)


def _drop_unread(kernel: Kernel) -> Iterator[Edit]:
    """All assignments whose values reach no effect and no branch."""
    statements = _statements(kernel)
    blocks = [block for function in kernel.functions() for block in function.reachable_blocks()]
    pending = [block.selector for block in blocks if block.selector]
    unread: dict[object, list] = {}
    for statement in statements:
        unread.setdefault(statement.target, []).append(statement)
    pending += [statement.value for statement in unread.pop(None, [])]
    seen: set[Node] = set()
    while pending:
        for node in pending.pop().walk(seen):
            if node.op == "read":
                pending += [statement.value for statement in unread.pop(node.detail, [])]
    yield _without(kernel, {statement for group in unread.values() for statement in group})


def _drop_edges(kernel: Kernel) -> Iterator[Edit]:
    for function in kernel.functions():
        for block in function.reachable_blocks():
            for target in dict.fromkeys(block.targets if block.selector else ()):
                if block.selector and block in function.reachable_blocks():
                    yield [(block, "selector", None), (block, "cases", []), _goto(block, [target])]


def _goto(block, targets: list) -> tuple[object, str, object]:
    return block, "targets", targets


def _join_blocks(function: Function) -> Iterator[Edit]:
    """Skip empty blocks, and merge a block with a successor that only it reaches."""
    for block in reversed(function.reachable_blocks()):
        blocks = function.reachable_blocks()
        if block not in blocks or block.selector or block.targets in ([], [block]):
            continue
        (following,) = block.targets
        if sum(other.targets.count(following) for other in blocks) == 1:
            edit = [(block, key, getattr(following, key)) for key in ("selector", "cases")]
            statements = block.statements + following.statements
            yield [*edit, _goto(block, following.targets), (block, "statements", statements)]
        elif not block.statements and block is not blocks[0]:
            yield [
                _goto(other, [following if each is block else each for each in other.targets])
                for other in blocks
                if block in other.targets
            ]


def _replacements(node: Node) -> list[Node]:
    inner = [each for arg in node.args for each in (arg, *arg.args) if each.type == node.type]
    plain = [const(node.type, zero(node.type))]
    if not isinstance(zero(node.type), tuple) or isinstance(node.type, Vector):
        plain.append(const(node.type, 1))
    return [*plain, *inner[:3]]


def _simplify_expressions(kernel: Kernel) -> Iterator[Edit]:
    live = set(kernel.nodes())
    for node in kernel.nodes():
        if node not in live or node.rigid or node.op in ("const", "copy"):
            continue
        if node.type is None or isinstance(node.type, Pointer):
            continue
        # Within an exchange, dropping a barrier would make a race.
        for replacement in _replacements(node)[: 2 if node.op == "seq" else None]:
            yield [(node, "op", "copy"), (node, "args", [replacement]), (node, "flags", ())]
            if node.op == "copy":
                live = set(kernel.nodes())
                break


def _edits(kernel: Kernel) -> Iterator[Edit]:
    yield [(node, "flags", ()) for node in kernel.nodes() if node.flags]
    if kernel.main.attributes:
        yield [(kernel.main, "attributes", "")]
    yield from _drop_statements(kernel)
    yield from _drop_edges(kernel)
    for function in kernel.functions():
        yield from _join_blocks(function)
    yield from _simplify_expressions(kernel)
    yield from _drop_unread(kernel)


def _apply(edit: Edit) -> Edit:
    """Make the edit, and return the one that undoes it."""
    undo = [(owner, name, getattr(owner, name)) for owner, name, _ in edit]
    for owner, name, value in edit:
        setattr(owner, name, value)
    return undo


def shrink(kernel: Kernel, fails: Callable[[Case], bool], seconds: float = 60) -> Case:
    """Edit the kernel in place until no edit keeps it failing, or the time is up."""
    best, deadline = make_case(kernel), time.monotonic() + seconds
    tried = {best.text}
    while True:
        before = best
        for edit in filter(None, _edits(kernel)):
            if time.monotonic() > deadline:
                return best
            undo = _apply(edit)
            try:
                case = make_case(kernel)
            except Undefined:
                case = None
            if case and (case.text == best.text or case.text not in tried and fails(case)):
                best = case
            else:
                _apply(undo)
                tried.add(case and case.text)
        if best.text == before.text:
            return best
