"""The `inputs` and `result` of a definition."""

import keyword
import re
from dataclasses import replace

from saltpan.manifest.table import Table
from saltpan.model.signature import Input, Integer, Output, Signature

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_MOST_INPUTS = 8
_MOST_BYTES = 1 << 14
_RESERVED = {
    "a keyword of Python, C or C++": " ".join(keyword.kwlist)
    + " asm auto bool case catch char const default delete do double enum explicit export extern"
    " false float friend goto inline int long mutable namespace new operator private protected"
    " public register restrict short signed sizeof static struct switch template this throw true"
    " typedef typeof union unsigned using virtual void volatile xor",
    "a name that every call has": "out scratch state status",
    "a field of every vector file": "id count op operation algorithm alg algo primitive function"
    " comment inputs result expected trace",
}


def require_name(table: Table, name: str) -> None:
    if not _NAME.fullmatch(name):
        table.refuse(name, "a name has up to 40 letters, digits and _, and starts with a letter")


def alike(first: str, second: str) -> bool:
    """Whether a vector file could not tell the two names apart."""
    return first.replace("_", "") == second.replace("_", "")


def _require_free(inputs: Table, name: str) -> None:
    require_name(inputs, name)
    for what, names in _RESERVED.items():
        if name in names.split():
            inputs.refuse(name, f"is {what}: choose another name")
    if name.startswith(("harness_", "saltpan_")):
        inputs.refuse(name, "starts as saltpan's own names do: choose another name")
    if name == "out_len" or (name.endswith("_len") and name[:-4] in inputs.values):
        inputs.refuse(
            name, f"is what a call has for the length of {name[:-4]}: choose another name"
        )
    if twin := next((n for n in inputs.values if n != name and alike(n, name)), None):
        inputs.refuse(name, f"a vector file could not tell it from {twin}: choose another name")


def _input(name: str, table: Table) -> Input | Integer:
    if table.get("integer", bool):
        table.allow_only(("integer", "max", "secret"))
        if (most := table.get("max", int)) is None:
            return Integer(name, False)
        if not 0 < most < 2**32:
            table.refuse("max", f"must be from 1 to {2**32 - 1:,}")
        return Integer(name, False, most + 1)
    table.allow_only(("bytes", "integer", "secret"))
    size = table.values.get("bytes")
    if isinstance(size, str) and size.strip().lower() == "any":
        return Input(name, None, False)
    if type(size) is not int or not 0 < size <= _MOST_BYTES:
        cause = f'must be a length from 1 to {_MOST_BYTES:,}, or "any"'
        table.refuse("bytes", f"{cause}; for a number, give integer = true in its place")
    return Input(name, size, False)


def _output(table: Table, inputs: list[Input | Integer]) -> Output:
    if (result := table.get("result", int, str)) is None:
        table.refuse("result", 'is missing: give its length, as in 16 or "message_len + 16"')
    # Each free length goes by the name that a call has for it, or by its input's.
    follows = {item.name: item.name for item in inputs if not isinstance(item, Input)}
    for item in (item for item in inputs if item.size is None):
        follows |= {f"{item.name}_len": item.name, item.name: item.name}
    name, size = None, 0
    text = "".join(str(result).lower().split())
    if found := re.fullmatch(r"(?:([0-9]{1,9})\+)?([a-z]\w*)([+-][0-9]{1,9})?", text):
        name, size = found[2], int(found[1] or 0) + int(found[3] or 0)
    elif found := re.fullmatch(r"[0-9]{1,9}", text):
        size = int(text)
    if not found or (name and name not in follows) or abs(size) > _MOST_BYTES:
        example = f', or a sum such as "{next(iter(follows))} + 16"' if follows else ""
        table.refuse(
            "result", f"must be a length from 0 to {_MOST_BYTES:,}{example}, not {result!r}"
        )
    return Output(size, follows[name] if name else None)


def read_signature(table: Table) -> Signature:
    """An input that does not state its secrecy is public only if another is stated to be secret.

    So a definition that says nothing of secrets cannot switch the timing checks off.
    """
    inputs = table.table("inputs")
    if not 0 < len(inputs.values) <= _MOST_INPUTS:
        example = "{ key = { bytes = 16, secret = true } }"
        table.refuse("inputs", f"must have from 1 to {_MOST_INPUTS} inputs, as in {example}")
    for name in inputs.values:
        _require_free(inputs, name)
    stated = {name: inputs.table(name).get("secret", bool) for name in inputs.values}
    public = [_input(name, inputs.table(name)) for name in stated]
    output = _output(table, public)
    if any(isinstance(i, Integer) and i.name == output.follows for i in public):
        assert output.follows
        if stated[output.follows] or len(stated) == 1:
            cause = "so it must be public, and there must be another input"
            inputs.refuse(output.follows, f"is the length of the result, {cause}")
        stated[output.follows] = False
    unstated = not any(stated.values())
    secrecy = {name: unstated if said is None else said for name, said in stated.items()}
    return Signature(*(replace(item, secret=secrecy[item.name]) for item in public), output)
