"""Finds plaintext that a rejected box has left behind, even one byte of it.

Any byte can equal the plaintext's by chance. So where one does, the same forgery is made under
other nonces, which change all the plaintext, and the byte counts only if it agrees every time.
"""

from collections.abc import Callable, Iterator

from saltpan.catalog.common.arbitrary import filler
from saltpan.engines.mailbox import Mailbox
from saltpan.model.operation import Operation, result_of
from saltpan.model.signature import Inputs, byte_strings
from saltpan.spec._encoding import decode, encode

PLAINTEXT_LEFT = "rejected, but plaintext is left"

# A byte agrees so many more times by chance once in 2^64.
_CONFIRMATIONS = 8

# Matches this close together are enough to go on with, however long the box is.
_A_RUN = range(_CONFIRMATIONS)

# A buffer, an index into it, and the index of the byte of plaintext that it holds.
_Match = tuple[str, int, int]


def plaintext_left(
    operation: Operation,
    inputs: Inputs,
    mailbox: Mailbox,
    reply: bytes,
    again: Callable[[Inputs], tuple[Mailbox, bytes]],
) -> str | None:
    """Says where a call that rejected left plaintext, if it did. `again` makes another call."""
    matches: list[_Match] = []
    for match in _matches(operation, inputs, mailbox, reply):
        matches.append(match)
        if len(matches) >= _CONFIRMATIONS and match[1] - matches[-_CONFIRMATIONS][1] in _A_RUN:
            break
    for attempt in range(_CONFIRMATIONS):
        if not matches:
            break
        others = _under_another_nonce(operation, inputs, attempt)
        (mailbox, reply), plaintext = again(others), _plaintext(operation, others)
        matches = [
            (name, at, index)
            for name, at, index in matches
            if plaintext and reply[mailbox.buffers[name][at]] == plaintext[index]
        ]
    if not matches:
        return None
    name, first, _ = matches[0]
    return f"{PLAINTEXT_LEFT} in {name}, starting at {name}[{first}]"


def _plaintext(operation: Operation, inputs: Inputs) -> bytes:
    """What the box would give if its tag were right. Empty if it would still be rejected."""
    return result_of(operation.specification, operation.make_consistent(inputs)) or b""


def _matches(
    operation: Operation, inputs: Inputs, mailbox: Mailbox, reply: bytes
) -> Iterator[_Match]:
    """The bytes that the call changed to the plaintext's, in the output or in the box itself.

    Zeros are left out, so that clean code is seldom called again.
    """
    box = operation.signature.main_length
    assert box
    tag = operation.signature.overhead(box)
    for name in (*(output.name for output in operation.signature.outputs), box):
        before, after = mailbox.contents(mailbox.request, name), mailbox.contents(reply, name)
        if after == before or not any(after):
            continue
        plaintext = _plaintext(operation, inputs)
        # It may be at the start, where the ciphertext was, or after NaCl's padding.
        for shift in (0, tag, 2 * tag):
            for index, (byte, plain) in enumerate(zip(after[shift:], plaintext, strict=False)):
                if byte == plain and byte not in (0, before[shift + index]):
                    yield name, shift + index, index


def _under_another_nonce(operation: Operation, inputs: Inputs, attempt: int) -> Inputs:
    """Inputs with the same ciphertext, whose tag is wrong in the same bits."""
    box = operation.signature.main_length
    assert box
    values = byte_strings(inputs)
    # A user's operation may have no input of that name, and then its key changes with the rest.
    names = ["nonce"] if values.get("nonce") else values.keys() - {box}
    fresh = {name: filler(f"{attempt} {inputs[name].hex()}", len(inputs[name])) for name in names}
    others = operation.make_consistent(inputs | fresh)
    error = decode(inputs[box]) ^ decode(operation.make_consistent(inputs)[box])
    return others | {box: encode(decode(others[box]) ^ error, len(inputs[box]))}
