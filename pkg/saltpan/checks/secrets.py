"""Inputs that differ in their secrets, or in whether they are accepted."""

import itertools
from collections import defaultdict
from collections.abc import Hashable
from functools import partial

from saltpan.catalog.common.arbitrary import filler
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation, Result, result_of
from saltpan.model.signature import Inputs, as_bytes

FORGED = "forged"
_TAG_BYTES = 16
_OF_EACH_CAUSE = 3


def secret_names(operation: Operation) -> list[str]:
    return [item.name for item in operation.inputs if item.secret]


def public_part(operation: Operation, inputs: Inputs) -> Hashable:
    """What is public about the inputs: the public ones, and every length."""
    public = tuple(inputs[item.name] for item in operation.inputs if not item.secret)
    return public, tuple(operation.signature.lengths(inputs).values())


def with_secrets(operation: Operation, inputs: Inputs, source: bytes | str) -> Inputs:
    """The inputs with new secrets: `source` repeated if it is a byte, or else filler from it."""
    changed = dict(inputs)
    for item in (item for item in operation.inputs if item.secret):
        size = len(as_bytes(inputs[item.name]))
        fresh = (
            source * size if isinstance(source, bytes) else filler(f"{source} {item.name}", size)
        )
        changed[item.name] = item.in_range(fresh)
    return changed


def secret_source(index: int, seed: str) -> bytes | str:
    """For `with_secrets`: all zeros, all ones, and then random ones."""
    return (b"\x00", b"\xff")[index] if index < 2 else f"{seed} {index}"


def is_accepted(operation: Operation, inputs: Inputs) -> bool:
    return result_of(operation.specification, inputs) is not None


def may_draw_again(code: Implementation, operation: Operation, inputs: Inputs) -> bool:
    """Whether a user's signer may rightly find these random bytes unfit to be its nonce."""
    return not code.ours and bool(operation.nonce and operation.nonce.poor_randomness(inputs))


def gives_no_result(output: Result, right: Result, redraws: bool) -> bool:
    """Whether code rejected, wiped its output, or, if it `redraws`, went on with another key."""
    return not any(output or b"") or (redraws and output != right)


def other_secrets(operation: Operation, inputs: Inputs, source: bytes | str) -> Inputs:
    """Like `with_secrets`, but inputs that were accepted still are, where a tag can see to that."""
    changed = with_secrets(operation, inputs, source)
    return operation.make_consistent(changed) if is_accepted(operation, inputs) else changed


def forgeries(operation: Operation, inputs: Inputs) -> list[Inputs]:
    """Accepted inputs with one byte of the tag wrong: the first, the last, and then others."""
    if not operation.near_miss:
        return []
    indices = (0, 1, _TAG_BYTES // 2 + 1) if operation.slow else range(_TAG_BYTES)
    return [operation.near_miss(inputs, index) for index in indices]


def _deciding_inputs(operation: Operation) -> list[str]:
    """Those that can be refused for their own sake: a secret key, or else a peer's key."""
    fixed = [i for i in operation.signature.byte_inputs if i.size and not i.random_if_omitted]
    if operation.validates:
        return [item.name for item in fixed if item.secret]
    return [item.name for item in fixed if not item.secret] if operation.rules else []


def accepted_neighbours(operation: Operation, inputs: Inputs) -> list[Inputs]:
    """Accepted inputs that differ from these in their secrets, some of which are extreme."""
    sources = (secret_source(index, "near") for index in range(4 if operation.slow else 8))
    found = [other_secrets(operation, inputs, source) for source in sources]
    for name in _deciding_inputs(operation) if operation.validates else ():
        keys = dict.fromkeys(case.inputs[name] for case in operation.corner_cases())
        for byte in (0x00, 0xFF):
            extreme = (inputs | {name: k} for k in sorted(keys, key=lambda k: -k.count(byte)))
            found += itertools.islice(filter(partial(is_accepted, operation), extreme), 2)
    return [each for each in found if is_accepted(operation, each)]


def rejected_neighbours(operation: Operation, inputs: Inputs) -> dict[str, list[Inputs]]:
    """Inputs like these accepted ones, that are rejected. They are grouped by the cause."""
    found: dict[str, list[Inputs]] = defaultdict(list)
    if operation.near_miss:
        found[FORGED] = [*forgeries(operation, inputs), with_secrets(operation, inputs, FORGED)]
    names = _deciding_inputs(operation)
    for case in operation.corner_cases() if names else ():
        changed = inputs | {name: case.inputs[name] for name in names}
        if len(found[case.family]) == _OF_EACH_CAUSE or is_accepted(operation, case.inputs):
            continue
        # If a new tag would mend it, the cause is only that of a forgery.
        mended = operation.make_consistent(changed) if operation.near_miss else changed
        if not is_accepted(operation, mended):
            found[case.family].append(changed)
    return {cause: members for cause, members in found.items() if members}
