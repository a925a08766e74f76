"""Runs a firmware in csrc/track, which follows marked bits through every instruction."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

from saltpan._tools import HOST_CC, Requirement
from saltpan.binary.program import Program
from saltpan.engines.child import Child
from saltpan.engines.drivers import driver, shipped
from saltpan.engines.mailbox import Mailbox
from saltpan.model.conditions import UNUSED_RAM
from saltpan.model.mailbox import header_size
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Integer

# `enum right` in csrc/track/machine.h.
_NO_READING, _NO_WRITING, _RESULT, _WATCHED = 1, 2, 4, 8
_ERASED_FLASH = 0xFF
# Its place in the mailbox.
_STATUS = 3


class SiteKind(IntEnum):
    """`enum site_kind` in csrc/track/sites.h."""

    BRANCH = 0
    JUMP = 1
    ADDRESS = 2
    TIME = 3
    READ = 4
    WRITE = 5
    LAST_WRITE = 6


@dataclass(frozen=True)
class Site:
    """An instruction that marks reached or that strayed, with the calls that led to it."""

    # The same for that site in every run of the program.
    key: int
    kind: SiteKind
    # Its choices are the conditions, addresses or operands that it met.
    count: int
    first_choice: int
    uniform: bool
    digest: int
    # Whether it made a choice after a forced site had been overruled.
    after_overruling: bool
    # The instructions that had run by its last choice.
    time: int
    # The instruction, and then the calls from the innermost.
    addresses: tuple[int, ...]

    @property
    def strayed(self) -> bool:
        return self.kind in (SiteKind.READ, SiteKind.WRITE)


@dataclass(frozen=True)
class Marking:
    """What the marks of a run mean, and how it treats them."""

    # The mailbox's own marks: a byte for each of its bytes.
    marks: bytes
    # Whether they are on uninitialised memory. Then so are all of unused RAM and a released stack.
    uninitialised: bool = False
    # Those bytes are zeros, or else are drawn from this seed.
    junk: int = 0
    # Whether two marks cancel in an exclusive or.
    cancel: bool = False
    # Whether the run before was the same, so that each byte's last write is known beforehand.
    # An output byte then loses its marks there.
    repeated: bool = False
    # Addresses whose last writes, if they have marks, are sites in such a run.
    watched: Collection[int] = ()
    # The choices that these sites must go on with, by key.
    forced: Mapping[int, int] = field(default_factory=dict)
    # Whether that holds only for each site's first choice.
    forced_once: bool = False
    # The keys of branches that are public. On their equal side, so is the register they compare.
    accepted: Collection[int] = ()

    @classmethod
    def of_secrets(cls, operation: Operation, mailbox: Mailbox, names: Collection[str]) -> Self:
        marks = bytearray(len(mailbox.request))
        for item in operation.inputs:
            if item.name in names:
                place = mailbox.buffers[item.name]
                marks[place.start : place.stop] = _free_bits(item, len(place))
        return cls(bytes(marks))

    @classmethod
    def of_uninitialised(cls, operation: Operation, mailbox: Mailbox, junk: int) -> Self:
        marks = bytearray(len(mailbox.request))
        inputs = [item.name for item in operation.inputs]
        for names, mark in ((mailbox.writable, b"\xff"), (inputs, b"\0")):
            for place in filter(None, map(mailbox.buffers.get, names)):
                marks[place.start : place.stop] = mark * len(place)
        return cls(bytes(marks), uninitialised=True, junk=junk)


def _free_bits(item: Input | Integer, size: int) -> bytes:
    """The bits of an input that its range does not fix at zero."""
    if item.bound:
        return ((1 << (item.bound - 1).bit_length()) - 1).to_bytes(size, "little")
    mask = item.mask if isinstance(item, Input) else None
    return mask.to_bytes(size, "little") if mask else b"\xff" * size


@dataclass(frozen=True)
class Tracked:
    # The mailbox afterwards, and its marks.
    reply: bytes
    marks: bytes
    sites: Mapping[int, Site]
    instructions: int
    # Why the run did not reach its end, if it did not.
    stopped: str | None

    @property
    def status_is_marked(self) -> bool:
        return bool(self.marks[_STATUS])

    def marked(self, place: range) -> bytes:
        return self.marks[place.start : place.stop]


def rights(mailbox: Mailbox, results: Collection[str] = ()) -> bytes:
    """What the code may do with each byte of a mailbox. `results` are the outputs to count."""
    allowed = bytearray([_NO_READING | _NO_WRITING]) * len(mailbox.request)
    header = header_size(len(mailbox.buffers))
    allowed[:header] = bytes(header)
    # An output may be on top of an input, so the writable buffers come last.
    for name in sorted(mailbox.buffers, key=lambda name: name in mailbox.writable):
        right = _RESULT if name in results else 0 if name in mailbox.writable else _NO_WRITING
        place = mailbox.buffers[name]
        allowed[place.start : place.stop] = bytes([right]) * len(place)
    return bytes(allowed)


def requirements(family: str) -> tuple[Requirement, ...]:
    return () if shipped(f"{family}-tracker") else (HOST_CC,)


class Tracker:
    """A child process that runs one program many times. `family` names its interpreter."""

    def __init__(self, family: str, program: Program, reserving: Iterable[int] = ()) -> None:
        """`reserving` are the addresses that `Family.reserving_pushes` gives."""
        self.program, layout = program, program.layout
        path = driver(f"{family}-tracker")
        numbers = [layout.flash.start, len(layout.flash), layout.ram.start, len(layout.ram)]
        numbers += [layout.ram_code.start, len(layout.ram_code), layout.entry, layout.halt]
        self._child = Child("the tracker", [path, program.model, *(f"{n:x}" for n in numbers)])
        # The tracker enforces the limit on instructions itself.
        self._child.allow(math.inf)
        for code in (layout.flash, layout.ram_code):
            self._child.send(bytes(program.image.contents(code, _ERASED_FLASH)))
        self._child.send(b"".join(b"reserves %x\n" % address for address in reserving))

    def _in_ram(self, data: bytes, below: int, above: int) -> bytes:
        """A byte for each of RAM's, given those for the mailbox, the variables and the stack."""
        ram, free = self.program.layout.ram, self.program.layout.free
        before, after = bytes([below]) * (free.start - ram.start), ram.stop - free.stop
        return before + data.ljust(len(free), bytes([above])) + bytes([below]) * after

    def run(self, request: bytes, allowed: bytes, marking: Marking, limit: int) -> Tracked:
        """Makes the call that a mailbox's request describes. `allowed` is as `rights` gives it."""
        child, layout = self._child, self.program.layout
        once = marking.forced_once
        forced = b"".join(b"force %x %x %x\n" % (*pair, once) for pair in marking.forced.items())
        settings = (limit, marking.uninitialised, marking.cancel, marking.junk, marking.repeated)
        all_rights = bytearray(self._in_ram(allowed, 0, 0))
        for address in marking.watched:
            all_rights[address - layout.ram.start] |= _WATCHED
        child.send(
            forced
            + b"".join(b"accept %x\n" % key for key in marking.accepted)
            + b"run %x %x %x %x %x\n" % settings
            + self.program.initial_ram(request, UNUSED_RAM)
            + self._in_ram(marking.marks, 0, 0xFF if marking.uninitialised else 0)
            + all_rights
        )
        instructions, pc, reason = child.read_line().decode().rstrip("\n").split(" ", 2)
        sites = [_site(line) for line in iter(child.read_line, b"\n")]
        start = layout.free.start - layout.ram.start
        reply, marks = (child.read(len(layout.ram))[start : start + len(request)] for _ in range(2))
        stopped = reason and f"{reason} (at {self.program.image.describe(int(pc, 16))})"
        by_key = {site.key: site for site in sites}
        return Tracked(reply, marks, by_key, int(instructions, 16), stopped or None)

    def close(self) -> None:
        self._child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _site(line: bytes) -> Site:
    numbers = [int(word, 16) for word in line.split()]
    key, kind, count, first, uniform, digest, after, time, *addresses = numbers
    choices = (count, first, bool(uniform), digest)
    return Site(key, SiteKind(kind), *choices, bool(after), time, tuple(addresses))
