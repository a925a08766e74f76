"""Whether a manifest's C expands a macro that holds some of the user's code.

Debugging information puts a macro's instructions on the line that uses it. So such an adapter
cannot be told apart from the code under test, and all of it counts.
"""

import functools
import re
from pathlib import Path

from saltpan.build.dependencies import predicted_inputs
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation

_DEFINE = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)\n]*\))?(.*)")
_DEFINE_FLAG = re.compile(r"-D(\w+)(\([^)]*\))?=(.*)")
_COMMENT = re.compile(r"(?s)/\*.*?\*/|//[^\n]*")
# A macro without any of these is a number, a name, or a call that passes its arguments on.
_CODE = re.compile(r"[?\[;{]|&&|\|\||\b(?:if|for|while|switch|memcmp|(?:__)?asm(?:__)?)\b")
_OPERATOR = re.compile(r"[-+*/%<>=!&|^~]")
_WORD = re.compile(r"[A-Za-z_]\w*")


# Keyed by the files' texts, since they may be edited while this process runs.
@functools.lru_cache(maxsize=4)
def _macros_with_code(texts: frozenset[str], flags: tuple[str, ...]) -> frozenset[str]:
    found = [each.groups("") for each in map(_DEFINE_FLAG.fullmatch, flags) if each]
    for text in texts:
        found += _DEFINE.findall(_COMMENT.sub(" ", text.replace("\\\n", "")))
    names = {
        name
        for name, parameters, body in found
        if _CODE.search(body) or (parameters and _OPERATOR.search(body))
    }
    while users := {n for n, _, body in found if names.intersection(_WORD.findall(body))} - names:
        names |= users
    return frozenset(names)


def uses_their_macro(code: Implementation, operation: Operation) -> bool:
    if code.ours:
        return False
    binding = code.binding(operation)
    words = _WORD.findall(f"{code.prelude} {binding.body} {binding.stream}".replace("\\n", " "))
    texts = frozenset(Path(path).read_text("latin-1") for path in predicted_inputs(code))
    return not _macros_with_code(texts, code.flags).isdisjoint(words)
