"""The cases for a suite's tests of hashes, MACs, HKDF and ciphers."""

from collections.abc import Callable

from saltpan.model.file_layouts import WycheproofAead
from saltpan.model.operation import Operation
from saltpan.vectors.formats.suites.test import CannotRun, Test, absent, size_of
from saltpan.vectors.names import operations_called
from saltpan.vectors.source import Records, Skipped, lacking

CHAIN = 1000
_BLOCK = 64
_MOST_BLOCKS_BEFORE = 64


def last_link(hashed: Callable[[bytes], bytes], seed: bytes, length: int | None = None) -> bytes:
    """The last message of a Monte Carlo chain, each link of which hashes the three before it.

    See SHAVS, 6.4. In ACVP's alternate chain, each message is cut or padded to `length`.
    """
    links = [seed] * 3
    for link in range(1, CHAIN + 1):
        message = b"".join(links)
        if length is not None:
            message = message[:length].ljust(length, b"\0")
        if link < CHAIN:
            links = [*links[1:], hashed(message)]
    return message


def digest(test: Test, algorithm: str, message: bytes, expected: bytes) -> Records:
    yield test.case(test.operation(algorithm, "digest"), expected, message=message)


def _completed(test: Test, start: bytes, right: bytes | None) -> bytes:
    """A result whose tag is cut short, with its right ending."""
    if not right or len(start) >= len(right):
        return start
    test.adapted("have a shortened tag, whose other bytes are taken from the specification")
    return start + right[len(start) :]


def mac(
    test: Test, algorithm: str, key: bytes, message: bytes, tag: bytes, size: int | None = None
) -> Records:
    """`size` is the tag's length, if the file says that it may be cut."""
    operation = test.operation(algorithm, "tag")
    if size is not None:
        if len(tag) != size or not size:
            test.refuse("mac", f"has {len(tag)} bytes, but the tag's length is given as {size}")
        tag = _completed(test, tag, test.right(operation, key=key, message=message))
    yield test.case(operation, tag, key=key, message=message)


def hkdf_operation(test: Test, algorithm: str) -> Operation:
    return test.operation(f"HKDF-{algorithm}", "okm")


def hkdf(test: Test, algorithm: str, key: bytes, salt: bytes, info: bytes, okm: bytes) -> Records:
    if not okm:
        test.refuse("output", "is empty")
    yield test.case(
        hkdf_operation(test, algorithm), okm, key=key, salt=salt, info=info, length=len(okm)
    )


def stream(
    test: Test, algorithm: str, key: bytes, nonce: bytes, block: int, texts: tuple[bytes, bytes]
) -> Records:
    """The texts start at that block of the key stream, which zeros before them make up."""
    operation = test.operation(algorithm, "ciphertext")
    if block > _MOST_BLOCKS_BEFORE:
        raise CannotRun(lacking(f"{algorithm} that starts after block {_MOST_BLOCKS_BEFORE}"))
    zeros, before = bytes(_BLOCK * block), b""
    if block:
        test.adapted("start at a later block of the key stream, so zeros come before the message")
        before = test.right(operation, key=key, nonce=nonce, message=zeros) or b""
    yield test.case(operation, before + texts[1], key=key, nonce=nonce, message=zeros + texts[0])


def aead_layout(test: Test, algorithm: str) -> WycheproofAead | None:
    names = {operation.name for operation in operations_called(test.registry, algorithm)}
    layouts = test.registry.file_layouts(WycheproofAead)
    fitting = (each for each in layouts if {each.seal, each.open} & names and not each.tag_first)
    return next(fitting, None)


def aead(
    test: Test, algorithm: str, shared: dict[str, bytes], message: bytes | None, boxed: bytes
) -> Records:
    """`shared` has the key, nonce and aad. With no message, the box is a forgery."""
    if not (layout := aead_layout(test, algorithm)):
        raise absent(algorithm)
    seal, opening = test.registry[layout.seal], test.registry[layout.open]
    if len(shared["nonce"]) != (size := size_of(seal, "nonce")):
        raise CannotRun(Skipped(f"a case of {algorithm} whose nonce is not {size} bytes long"))
    if message is not None:
        if len(message) < len(boxed) < len(message) + layout.tag_size:
            boxed = _completed(test, boxed, test.right(seal, **shared, message=message))
        yield test.case(seal, boxed, "-seal", **shared, message=message)
    yield test.case(opening, message, **shared, boxed=boxed)
