"""Runs a host library under valgrind's Memcheck and Callgrind."""

import contextlib
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from saltpan._errors import Error
from saltpan._tools import HOST_CC, Header, Tool, apt, describe_missing, on_linux
from saltpan.binary import host_code
from saltpan.binary.program import Program
from saltpan.build.flags import host_flags
from saltpan.engines import host_runner
from saltpan.engines.child import ChildEnded, ChildSilent
from saltpan.engines.host_runner import Call, Runner
from saltpan.model.finding import Place

_VALGRIND = Tool("valgrind", apt("valgrind"))
REQUIRES = on_linux(
    "this check of the host needs valgrind on Linux; the chips' checks do not",
    HOST_CC,
    _VALGRIND,
    Header("memcheck.h", apt("valgrind"), HOST_CC, "valgrind/memcheck.h"),
    host_code.ADDR2LINE,
)
BRANCH, ADDRESS = "UninitCondition", "UninitValue"

_SECONDS = 300
# Left to itself, valgrind merges neighbouring branches, and reads the C library's inlining.
_COMMON = ("--command-line-only=yes", "-q", "--vgdb=no", "--vex-guest-chase=no")
_MEMCHECK = (
    *("--xml=yes", "--leak-check=no", "--error-limit=no", "--num-callers=30"),
    # It also forgives a word that is partly out of bounds, and drops a load that nothing uses.
    *("--partial-loads-ok=no", "--px-default=allregs-at-each-insn"),
)
_CALLGRIND = (
    *("--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--collect-jumps=yes"),
    *("--collect-atstart=no", "--compress-strings=no", "--compress-pos=no"),
)


class ValgrindFailed(Error):
    """Valgrind could not run the code. That is not a finding."""


@dataclass(frozen=True)
class Complaint:
    # Memcheck's name for it, such as BRANCH, and its sentence.
    kind: str
    text: str
    # The instruction in the library's file, or None if it is in the C library.
    address: int | None
    # The frames that are in the library, innermost first.
    places: tuple[Place, ...]
    # The index of the call that first showed it. Memcheck does not repeat itself.
    call: int


@dataclass
class Checked:
    """What Memcheck saw in some calls."""

    replies: list[bytes] = field(default_factory=list)
    complaints: list[Complaint] = field(default_factory=list)
    # By the index of a call with no secrets: an output's first byte that may be uninitialised.
    unset: dict[int, str] = field(default_factory=dict)


class Ways(NamedTuple):
    """How often a branch went each way in one call."""

    taken: int
    not_taken: int


def why_not() -> str | None:
    if any(flag.startswith("-fsanitize") for flag in host_flags()):
        return "valgrind cannot run a build with sanitizers"
    return describe_missing(REQUIRES)


def _executable(tool: str) -> Path:
    return host_runner.executable(HOST_CC.command, tool, REQUIRES)


@contextlib.contextmanager
def _running(program: Program, *command: str, tool: str = "under_valgrind.c") -> Iterator[Runner]:
    try:
        runner = Runner("valgrind", [*command, _executable(tool)], program)
        try:
            yield runner
            runner.child.end_input()
            runner.child.wait()
        finally:
            runner.child.close()
    except (ChildEnded, ChildSilent) as error:
        raise ValgrindFailed(str(error)) from None


def _under(program: Program, *options: str) -> contextlib.AbstractContextManager[Runner]:
    return _running(program, _VALGRIND.name, *_COMMON, "--read-inline-info=no", *options)


def unwatched(program: Program, calls: Sequence[Call], seconds: float) -> list[bytes]:
    """Makes the calls at full speed, and returns their mailboxes."""
    with _running(program) as runner:
        return [runner.call(call, seconds) for call in calls]


def overruled(
    program: Program, calls: Sequence[Call], branch: int, seconds: float
) -> list[tuple[bytes, bool]]:
    """Like `unwatched`, with a branch turned round until a call is long overdue.

    With each mailbox, it returns whether the call went on until then.
    """
    if (bit := host_code.inverting_bit(program.path, branch)) is None:
        raise ValgrindFailed("a branch has no known opposite")
    setting, replies = f"SALTPAN_FLIP={branch + bit // 8:x} {1 << bit % 8:x}", []
    with _running(program, "env", setting, tool="overruled.c") as runner:
        for call in (calls[0], *calls):
            runner.reports.clear()
            replies.append((runner.call(call, seconds), bool(runner.reports)))
    return replies[1:]


def memcheck(program: Program, calls: Sequence[Call]) -> Checked:
    checked = Checked()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.xml")
        with _under(program, *_MEMCHECK, f"--xml-file={log}") as runner:
            for index, call in enumerate(calls):
                checked.replies.append(runner.call(call, _SECONDS))
                for buffer, offset in map(str.split, runner.reports):
                    checked.unset[index] = f"{list(call.mailbox.buffers)[int(buffer)]}[{offset}]"
                runner.reports.clear()
        try:
            root = ElementTree.parse(log).getroot()
        except (OSError, ElementTree.ParseError) as error:
            raise ValgrindFailed(f"cannot read valgrind's report: {error}") from None
    begun = 0
    for element in root:
        begun += element.tag == "clientmsg" and element.findtext("text", "").strip() == "call"
        if element.tag == "error" and not (kind := element.findtext("kind", "")).startswith("Leak"):
            stack = [int(ip.text or "0", 16) for ip in element.iterfind("stack[1]/frame/ip")]
            if inside := runner.in_library(stack):
                address = inside[0] if runner.in_library(stack[:1]) else None
                where = (address, host_code.places(program.path, inside), max(0, begun - 1))
                checked.complaints.append(Complaint(kind, element.findtext("what", kind), *where))
    if begun != len(calls):
        raise ValgrindFailed("valgrind did not mark the buffers")
    return checked


def _ways(dump: str, library: Path, branches: Collection[int]) -> dict[int, Ways]:
    ran: Counter[int] = Counter()
    taken: Counter[int] = Counter()
    for block in re.split(r"(?m)^ob=", dump):
        if block.startswith(f"{library.resolve()}\n"):
            for branch in branches:
                # A jump is listed with its count before the address that it leaves from. One into
                # another function counts as a call.
                pattern = rf"(?m)^(?:(?:jcnd|jump|calls)=(\d+).*\n)?{branch:#x}\b *(\d*)"
                for jumps, count in re.findall(pattern, block):
                    taken[branch] += int(jumps or 0)
                    ran[branch] += 0 if jumps else int(count or 0)
    return {branch: Ways(taken[branch], ran[branch] - taken[branch]) for branch in branches}


def branch_counts(
    program: Program, calls: Sequence[Call], branches: Collection[int]
) -> list[dict[int, Ways]]:
    """For each call, the ways that the branches at those addresses went."""
    with tempfile.TemporaryDirectory() as folder:
        with _under(program, *_CALLGRIND, f"--callgrind-out-file={folder}/call") as runner:
            for call in calls:
                runner.call(call, _SECONDS)
        try:
            dumps = (Path(folder, f"call.{n + 1}") for n in range(len(calls)))
            return [_ways(d.read_text(errors="replace"), program.path, branches) for d in dumps]
        except OSError as error:
            raise ValgrindFailed(f"cannot read callgrind's report: {error}") from None
