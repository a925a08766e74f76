"""Parses C.

tree-sitter parses C with its directives in place, and recovers from what it cannot read. So this
needs no compiler, and none of a vendor's headers.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import tree_sitter_c
from tree_sitter import Language, Node, Parser

# Whether a macro is defined, or None if that depends on the target or on other directives.
IsDefined = Callable[[str], bool | None]

_PARSER = Parser(Language(tree_sitter_c.language()))
# Comments and literals are matched only so that what is inside them is passed over.
_CONDITIONAL = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
    rb"|^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b((?:\\\n|/(?![*/])|[^\n/])*)",
    re.DOTALL | re.MULTILINE,
)
_LONGEST_CONDITION = 500


def parse(data: bytes) -> Node:
    return _PARSER.parse(data).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _holds(condition: Node | None, is_defined: IsDefined) -> bool | None:
    """Returns the value of an #if, or None if it is not the same in every build."""
    if condition is None:
        return None
    inner, operator = condition.named_children, text_of(condition.child_by_field_name("operator"))
    if condition.type == "number_literal":
        return {"0": False, "1": True}.get(text_of(condition))
    if condition.type == "identifier":
        return False if is_defined(text_of(condition)) is False else None
    if condition.type == "preproc_defined" and inner:
        return is_defined(text_of(inner[0]))
    if condition.type == "parenthesized_expression" and inner:
        return _holds(inner[0], is_defined)
    if operator not in ("!", "&&", "||"):
        return None
    values = {_holds(each, is_defined) for each in inner if each.type != "comment"}
    if operator == "!":
        return None if None in values else True not in values
    decisive = operator == "||"
    return decisive if decisive in values else None if None in values else not decisive


def _test(directive: bytes, rest: bytes, is_defined: IsDefined) -> bool | None:
    if directive == b"else":
        return True
    if len(rest) > _LONGEST_CONDITION:
        return None
    prefix = {b"ifdef": b"defined ", b"ifndef": b"!defined "}.get(directive, b"")
    root = parse(b"#if " + prefix + rest + b"\n#endif\n")
    if root.has_error:
        return None
    return _holds(root.children[0].child_by_field_name("condition"), is_defined)


@dataclass
class _Group:
    """An #if and its branches so far."""

    live: bool = False
    # Whether a branch was certain to be taken, or the whole group is dead.
    over: bool = False
    # Whether a branch may be taken or not, so that the parser has been given an #if.
    open: bool = False


def without_dead_branches(data: bytes, is_defined: IsDefined) -> bytes:
    """Settles what conditions it can. A branch may hold half of a block, as `namespace x {`."""
    kept, groups, start = [], [_Group(live=True)], 0
    for found in _CONDITIONAL.finditer(data):
        directive = found[1]
        if not directive or (len(groups) == 1 and not directive.startswith(b"if")):
            continue
        if groups[-1].live:
            kept.append(data[start : found.start()])
        start = found.end()
        if directive.startswith(b"if"):
            groups.append(_Group(over=not groups[-1].live))
        group = groups[-1]
        if directive == b"endif":
            kept.append(b"#endif\n" if groups.pop().open else b"")
            continue
        holds = False if group.over else _test(directive, found[2], is_defined)
        group.live, group.over = holds is not False, group.over or holds is True
        if holds is None or (holds and group.open):
            kept.append(b"#elif X\n" if group.open else b"#if X\n")
            group.open = True
    return b"".join([*kept, data[start:]])
