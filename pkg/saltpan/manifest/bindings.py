"""The [ops] table of a manifest."""

import re
from collections import Counter

from saltpan.manifest.statements import read_statements
from saltpan.manifest.streams import STREAM_KEYS, read_stream
from saltpan.manifest.table import Table
from saltpan.model.binding import PROMISES, Binding, Scratch
from saltpan.model.c_call import after_preparing
from saltpan.model.operation import REDUCE_SCALAR, Operation
from saltpan.model.registry import Registry

_KEYS = ("call", "body", "prepare", "success", "scratch", "clobbers", "random", "rule", "promises")
_MOST_SCRATCH = 1 << 24


def read_bindings(registry: Registry, ops: Table, promises: tuple[str, ...]) -> tuple[Binding, ...]:
    ops.allow_only(registry, "operation")
    bindings = []
    for name in ops.values:
        entry = ops.get(name, dict, str)
        table = ops.nested(name, entry if isinstance(entry, dict) else {"call": entry})
        bindings.append(_binding(table, registry[name], promises))
    return tuple(bindings)


def _binding(table: Table, operation: Operation, promises: tuple[str, ...]) -> Binding:
    table.allow_only((*_KEYS, *STREAM_KEYS))
    inputs = [item.name for item in operation.signature.byte_inputs]
    rule, reduces_scalar = _rules(table, operation)
    success = _success(table, operation)
    if success is None and rule == "reject-zero":
        table.refuse("rule", "code that rejects needs a status: state `success`")
    preparation = table.get("prepare", str) or ""
    stream = read_stream(table, operation, preparation, success is not None)
    only_stream = stream is not None and not {"call", "body"} & table.values.keys()
    body = "" if only_stream else after_preparing(preparation, _body(table, success is not None))
    return Binding(
        operation.name,
        body,
        success,
        _scratch(table, operation),
        table.words("clobbers", inputs),
        table.choice("random", inputs),
        rule,
        table.words("promises", PROMISES) if "promises" in table.values else promises,
        read_statements(body, operation.signature),
        stream,
        only_stream,
        reduces_scalar,
    )


def _rules(table: Table, operation: Operation) -> tuple[str | None, bool]:
    """Returns the rule that is pinned, and whether the code reduces its scalar."""
    choices = [*operation.rule_names, REDUCE_SCALAR] if operation.reduced else operation.rule_names
    if "rule" in table.values and not choices:
        table.refuse("rule", f"{operation.name} has only one right answer")
    named = table.words("rule", choices)
    pinned = sorted(set(named) - {REDUCE_SCALAR})
    if len(pinned) > 1:
        table.refuse("rule", f"{' and '.join(pinned)} cannot go together: name one")
    return next(iter(pinned), None), REDUCE_SCALAR in named


def _success(table: Table, operation: Operation) -> int | None:
    success = table.get("success", int, bool)
    if success is None and operation.can_reject and not operation.zero_or_rejected:
        cause = f"{operation.name} can reject, so state the status of a call that does not"
        table.refuse("success", f'{cause}, as in {{ call = "...", success = 0 }}')
    if success and not -(2**31) <= success < 2**32:
        table.refuse("success", "must fit in 32 bits")
    return success


def _body(table: Table, has_status: bool) -> str:
    call, body = table.get("call", str), table.get("body", str)
    if call is not None and body is not None:
        table.refuse("body", "takes the place of `call`: give only one")
    if body and body.strip():
        if has_status and not re.search(r"\b(status|return)\b", body):
            table.refuse("body", "with `success`, it must set `status` or return a value")
        return f"{body}\n;"
    call = (call or "").strip().removesuffix(";")
    if not call:
        table.refuse("call", "is missing: give a C call, or a `body`")
    return f"status = (long)({call}\n);" if has_status else f"{call}\n;"


def _scratch(table: Table, operation: Operation) -> Scratch | None:
    """Reads a sum of products of numbers. Each product may have one free length as a factor."""
    size = table.get("scratch", int, str)
    if size is None:
        return None
    signature = operation.signature
    integers = [item.name for item in signature.integers]
    # The input behind each free length's name in C.
    lengths = {n if n in integers else f"{n}_len": n for n in signature.free_lengths}
    fixed, per_byte = 0, Counter[str]()
    for term in str(size).lower().split("+"):
        length, product = None, 1
        for factor in map(str.strip, term.split("*")):
            if factor in lengths and not length:
                length = lengths[factor]
            elif re.fullmatch(r"[0-9]{1,9}|0x[0-9a-f]{1,8}", factor):
                product *= int(factor, 16 if "x" in factor else 10)
            else:
                terms = "".join(f" + 2 * {name}" for name in lengths)
                example = f' or a sum such as "64{terms}"' if lengths else ""
                table.refuse("scratch", f"must be a number of bytes{example}, not {size!r}")
        if length:
            per_byte[length] += product
        else:
            fixed += product
    if fixed + 1024 * per_byte.total() > _MOST_SCRATCH:
        table.refuse("scratch", f"must come to at most {_MOST_SCRATCH:,} bytes")
    return Scratch(fixed, tuple(per_byte.items()))
