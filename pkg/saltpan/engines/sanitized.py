"""Runs the host's build under the compiler's address and undefined-behaviour sanitizers."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from saltpan._errors import BuildError, Error, Fault
from saltpan._tools import ZIG_CC, apt, describe_missing
from saltpan.arch.toolchain import Toolchain, is_clang
from saltpan.binary import host_code
from saltpan.build import instrumented
from saltpan.engines import host_runner
from saltpan.engines.base import Run, time_allowed
from saltpan.engines.child import ChildEnded, ChildSilent
from saltpan.engines.host_runner import Call, Runner
from saltpan.engines.mailbox import Mailbox
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import Conditions
from saltpan.model.finding import Place
from saltpan.model.operation import Operation
from saltpan.model.signature import Inputs

# Unoptimised, so that no access is deleted. Some code builds only with the optimiser.
_LEVELS = ("0", "1", "2")
_CYCLES_PER_SECOND = 1e7
_VERBS = {"read": "read", "write": "wrote to"}
# A union is how code says that it means to load a word from any address, on a CPU that can.
_DELIBERATE = re.compile(r"Member access within misaligned address .* for type '(\w+ )*union ")


class CannotSanitize(Error):
    """The sanitizers cannot run the code. That is not a finding."""


@dataclass(frozen=True)
class Report:
    # "memory" or "crash".
    kind: str
    message: str
    # Innermost first.
    places: tuple[Place, ...]


def _executable(toolchain: Toolchain) -> Path:
    flags = [instrumented.SANITIZE]
    if is_clang(toolchain.compiler):
        flags.append("-fsanitize-link-c++-runtime")
    source = "under_sanitizers.c"
    return host_runner.executable(toolchain.command, source, toolchain.requires, *flags)


@functools.cache
def why_no_sanitizers(toolchain: Toolchain) -> str | None:
    """What to install or change, if the compiler's sanitizers do not work here."""
    if toolchain.compiler == ZIG_CC:
        return f"ziglang has no address sanitizer; for a compiler that has one: {apt('gcc')}"
    if missing := describe_missing((*toolchain.requires, host_code.ADDR2LINE)):
        return missing
    name = toolchain.compiler.name
    try:
        _executable(toolchain)
    except BuildError:
        major = toolchain.ask("-dumpversion").strip().partition(".")[0]
        package = "libclang-rt-{}-dev" if is_clang(toolchain.compiler) else "libgcc-{}-dev"
        return f"{name} has no sanitizers; install them with: {apt(package.format(major))}"
    return None


def _in_words(kind: str, index: int, offset: int, text: str, mailbox: Mailbox) -> str:
    if index >= 0:
        name, place = list(mailbox.buffers.items())[index]
        where = "an input" if offset in range(len(place)) else "outside the buffer"
        return f"{_VERBS[kind]} {name}[{offset}], which is {where}"
    if kind in _VERBS:
        return f"{_VERBS[kind]} {text}"
    text = re.sub(r" 0x[0-9a-f]{8,}", "", text[:1].lower() + text[1:])
    return f"undefined behaviour: {text}" if kind == "undefined" else text


class SanitizedSession(Session):
    """A session whose calls go to the sanitized build. They may raise CannotSanitize."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._runners: dict[tuple[str, bool], Runner] = {}
        # What the sanitizers have found, for the caller to take.
        self.reports: list[Report] = []

    def _start(self, operation: Operation) -> Runner:
        setup = self.setup
        command = [_executable(setup.part.toolchain)]
        failures = []
        for level in _LEVELS:
            try:
                program = instrumented.sanitized(
                    setup.part, setup.profile, setup.code, operation, level
                )
                return Runner("the sanitized build", command, program)
            except (BuildError, ChildEnded, ChildSilent) as error:
                failures.append(error)
        raise CannotSanitize(f"the code does not start under the sanitizers: {failures[0]}")

    def _call(
        self, operation: Operation, inputs: Inputs, conditions: Conditions, salt: int = 0
    ) -> tuple[Mailbox, Run]:
        assert not conditions.overlap
        assert not conditions.earlier
        mailbox = self.mailbox(operation, inputs, conditions, salt=salt)
        form = self._form(operation, conditions)
        key = (form.name, form.streamed)
        runner = self._runners.pop(key, None) or self._start(form)
        seconds = time_allowed(self._limit(operation), _CYCLES_PER_SECOND)
        try:
            reply = runner.call(Call(operation, mailbox), seconds)
        except (ChildEnded, ChildSilent) as error:
            runner.child.close()
            raise Fault("crash" if isinstance(error, ChildEnded) else "hang", str(error)) from None
        finally:
            self._take_reports(runner, mailbox)
        self._runners[key] = runner
        return mailbox, Run(reply)

    def _take_reports(self, runner: Runner, mailbox: Mailbox) -> None:
        for line in runner.reports:
            kind, stack, index, offset, text = line.split("\t", 4)
            if not _DELIBERATE.match(text):
                addresses = runner.in_library(int(word, 16) for word in stack.split())
                message = _in_words(kind, int(index), int(offset), text, mailbox)
                places = host_code.places(runner.program.path, addresses)
                self.reports.append(Report(kind if kind == "crash" else "memory", message, places))
        runner.reports.clear()

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].child.close()
        super().close()
