"""Is each result the same when calls follow one another in one running firmware?"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from saltpan.catalog.common.arbitrary import arbitrary_inputs, filler
from saltpan.checks.blinding import check_blinding
from saltpan.checks.effort import Effort
from saltpan.checks.nonces import check_nonces
from saltpan.checks.rejection import check_rejection
from saltpan.checks.suspects import Suspects
from saltpan.checks.tally import Tally
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import PLAIN, Conditions
from saltpan.model.operation import Case, Operation, result_of
from saltpan.model.signature import Input, Inputs, Integer, as_bytes

# It ends within a block of any size, so that something is left in a buffer.
_LENGTH = 85
_CYCLES = 100_000_000
_FEWEST_CALLS = 3


def applies(setup: Setup, operation: Operation, thorough: bool) -> bool:
    return setup.on_first_engine or thorough


def _changed_at(item: Input | Integer, value: bytes | int, eighths: int) -> bytes | int:
    """The value with one bit changed, so many eighths of the way along. No clamping clears it."""
    data = bytearray(as_bytes(value))
    if data:
        data[(len(data) - 1) * eighths // 8] ^= 0x10
    return item.in_range(bytes(data))


def rejected_like(operation: Operation, inputs: Inputs) -> Inputs | None:
    """These inputs with one of them spoilt, so that they are rejected. None if none ever are."""
    if not operation.can_reject:
        return None
    # A public input, if one will do; and the last, which is a box or a signature.
    items = operation.signature.byte_inputs[::-1]
    for item in sorted(items, key=lambda item: item.secret):
        for value in (_changed_at(item, inputs[item.name], 0), bytes(len(inputs[item.name]))):
            spoilt = inputs | {item.name: value}
            if result_of(operation.specification, spoilt) is None:
                return spoilt
    return None


def calls(operation: Operation, seed: str) -> Iterator[Inputs]:
    """The inputs of each call. Until the lengths change, every buffer stays at its address.

    The first three are all that a slow operation gets: a rejection if there can be one, nearly
    the same key, and then that key with all else changed.
    """
    signature, valid = operation.signature, operation.make_consistent
    lengths = operation.usable_lengths(dict.fromkeys(signature.free_lengths, _LENGTH))

    def fresh(label: str) -> Inputs:
        return signature.make_inputs(lengths, lambda name, n: filler(f"{seed} {label} {name}", n))

    items = [i for i in signature.inputs if isinstance(i, Input) or i.name not in lengths]
    key = next((item for item in items if item.secret), items[0])
    now = first = fresh("first")
    yield rejected_like(operation, valid(now)) or valid(now)
    now = now | {key.name: _changed_at(key, now[key.name], 3)}
    yield valid(now)
    now = fresh("rest") | ({key.name: now[key.name]} if len(items) > 1 else {})
    yield valid(now)
    if spoilt := rejected_like(operation, valid(now)):
        yield spoilt
    yield valid(now)
    for item in items:
        before = valid(now)
        now = now | {item.name: fresh("one")[item.name]}
        if operation.detects_forgery and item.size:
            yield before | {item.name: valid(now)[item.name]}  # right only for the last call's
        yield valid(now)
    for item in items:
        for eighths in (0, 8):
            now = now | {item.name: _changed_at(item, now[item.name], eighths)}
            yield valid(now)
    if main := signature.main_length:
        for length in (3, 0, 128):
            yield arbitrary_inputs(operation, f"{seed} {length}", length + signature.overhead(main))
    yield valid(first)


def _after(conditions: Conditions, earlier: Sequence[Inputs], inputs: Inputs) -> Conditions:
    changes = (
        tuple(item for item in call.items() if item[1] != inputs[item[0]]) for call in earlier
    )
    return replace(conditions, earlier=tuple(changes))


def run_sequence(
    suspects: Suspects, sequence: Sequence[Inputs], conditions: Conditions = PLAIN
) -> None:
    """Makes the calls in one running firmware, and judges all but the first.

    A call that does not return ends it, since it would end the same way for each later one.
    """
    for index, inputs in enumerate(sequence[1:], 1):
        case = Case(f"sequence-{index + 1}", inputs)
        if not suspects.run(case, _after(conditions, sequence[:index], inputs)):
            return


def _how_many(session: Session, operation: Operation, effort: Effort) -> int | None:
    """None is all of them."""
    if effort.thorough or not session.setup.part.chip:
        return None
    if not session.program(operation).layout.has_variables:
        # It has nowhere to keep anything, but for the stack, whose leftovers the tracker marks.
        return 0 if operation.slow else 2
    return _FEWEST_CALLS if operation.slow else max(_FEWEST_CALLS, _CYCLES // effort.cycles)


def check(session: Session, operation: Operation, effort: Effort) -> Tally:
    """Also runs the few calls of the checks of rejection, of blinding and of nonces."""
    tally = Tally()
    sequence = itertools.islice(
        calls(operation, effort.seed), _how_many(session, operation, effort)
    )
    run_sequence(Suspects(tally, session, operation), list(sequence))
    if operation.opens:
        check_rejection(tally, session, operation, effort)
    if session.setup.on_first_engine and not tally.hangs:
        check_blinding(tally, session, operation, effort.seed)
    if operation.nonce and not session.setup.code.ours and not tally.hangs:
        check_nonces(tally, session, operation, effort.seed, effort.thorough)
    return tally
