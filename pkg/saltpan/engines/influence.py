"""Finds which bits of a mailbox were computed from one input. On the host, valgrind does that."""

from saltpan._cache import cached
from saltpan._errors import Error
from saltpan._sources import ROOT
from saltpan._tools import HOST_CC, describe_missing, run_compiler, warning_flags
from saltpan.build.flags import host_flags
from saltpan.build.program import shared_library
from saltpan.engines import tracker, valgrind
from saltpan.engines.child import Child, ChildEnded, ChildSilent
from saltpan.engines.mailbox import Mailbox
from saltpan.engines.session import Session
from saltpan.model.operation import Operation

_RUNNER = ROOT / "csrc" / "host" / "influence.c"
_SECONDS = 300


class NotFollowed(Error):
    """The input could not be followed through the code. That is not a finding."""


def follow(
    session: Session, operation: Operation, mailbox: Mailbox, name: str
) -> tuple[bytes, bytes]:
    """The mailbox after a call, and a mask of the bits that came from that input."""
    setup = session.setup
    if not (family := setup.part.family.tracker):
        return _under_valgrind(session, operation, mailbox, name)
    if missing := describe_missing(tracker.requirements(family)):
        raise NotFollowed(missing)
    marking = tracker.Marking.of_secrets(operation, mailbox, [name])
    limit = setup.max_cycles or operation.cycle_limit
    with tracker.Tracker(family, session.program(operation)) as running:
        tracked = running.run(mailbox.request, tracker.rights(mailbox), marking, limit)
    if tracked.stopped:
        raise NotFollowed(tracked.stopped)
    return tracked.reply, tracked.marks


def _under_valgrind(
    session: Session, operation: Operation, mailbox: Mailbox, name: str
) -> tuple[bytes, bytes]:
    if any(flag.startswith("-fsanitize") for flag in host_flags()):
        raise NotFollowed("valgrind cannot run a build with sanitizers")
    if missing := describe_missing(valgrind.REQUIRES):
        raise NotFollowed(missing)
    setup, size, place = session.setup, len(mailbox.request), mailbox.buffers[name]
    program = shared_library(setup.part, setup.profile, setup.code, operation)
    build = [*HOST_CC.command, "-O1", *warning_flags(), "-o", "influence", str(_RUNNER), "-ldl"]
    versions = (str(item.version()) for item in valgrind.REQUIRES)
    runner = cached("influence", [*build, *versions, _RUNNER], lambda at: run_compiler(build, at))
    options = ["--command-line-only=yes", "-q", "--vgdb=no", "--log-file=/dev/null"]
    options += ["--leak-check=no", "--read-inline-info=no"]
    numbers = map(str, (size, place.start, len(place)))
    child = Child("valgrind", ["valgrind", *options, runner, program.path, program.model, *numbers])
    try:
        child.allow(_SECONDS)
        child.send(mailbox.request)
        return child.read(size), child.read(size)
    except (ChildEnded, ChildSilent) as error:
        raise NotFollowed(str(error)) from None
    finally:
        child.close()
