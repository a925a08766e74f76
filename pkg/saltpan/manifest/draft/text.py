"""Writes a manifest's TOML, with its comments."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_WIDTH = 100
_EXAMPLES = """\
# Each is a C call, written with `out`, the operation's input names, and NAME_len. For instance:
# x25519 = "my_dh(out, scalar, point)"
# poly1305 = "my_mac(out, message, message_len, key)"
# ed25519_verify = { call = "my_check(signature, public_key, message, message_len)", success = 0 }
"""


@dataclass(frozen=True)
class Entry:
    """An operation's keys under [ops], and the function that they are there to call."""

    function: str
    keys: Mapping[str, object]
    comment: str = ""


def comment(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    lines = textwrap.wrap(printable, _WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _value(value: object) -> str:
    if isinstance(value, str) and value.endswith("\n") and "'''" not in value:
        return f"'''\n{value}'''"
    text = json.dumps(value, ensure_ascii=False)
    if isinstance(value, list) and len(text) > _WIDTH - 16:
        return "[\n" + "".join(f"    {_value(item)},\n" for item in value) + "]"
    return text


def pairs(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {_value(value)}" for key, value in table.items()]


def ops(entries: Mapping[str, Entry]) -> Sequence[str]:
    lines, tables = ["[ops]"], []
    for name, entry in entries.items():
        keys, above = entry.keys, comment(entry.comment)
        if "call" not in keys or len(keys) > 3:
            tables += ["", *above, f"[ops.{name}]", *pairs(keys)]
        elif len(keys) == 1:
            lines += [*above, *pairs({name: keys["call"]})]
        else:
            lines += [*above, f"{name} = {{ {', '.join(pairs(keys))} }}"]
    return lines + tables if entries else [*lines, *_EXAMPLES.splitlines()]
