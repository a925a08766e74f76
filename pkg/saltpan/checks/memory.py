"""Is the result the same wherever the buffers lie, whatever RAM held, and under interrupts?

One run tries several of these at once. Only after a failure is each tried alone, to name it.
"""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import fields, replace

from saltpan._errors import MessageTooLong, TooBig
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.results import count_all, judge_all, new_finding
from saltpan.checks.suspects import Suspects
from saltpan.checks.tally import Tally
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import PLAIN, Conditions
from saltpan.model.finding import Finding
from saltpan.model.operation import Case, Operation, result_of
from saltpan.model.outcome import Outcome
from saltpan.model.signature import SHORT_MESSAGE

_FILLS = (0x00, 0xFF)
_LONGEST_RETRIED = 4096
# For the main length: blocks and a partial one; whole blocks alone; less than a word beyond a tag.
_LENGTHS = (SHORT_MESSAGE, 128, 19)
# For any other free length, such as that of associated data.
_OTHER_LENGTHS = (37, 0, 64, 5, 16)


def _lengths(
    operation: Operation, index: int, conditions: Conditions, brief: bool
) -> dict[str, int]:
    """The free lengths for one of the variations. They go round their lists at different rates."""
    signature = operation.signature
    others = [name for name in signature.free_lengths if name != signature.main_length]
    lengths = {
        name: _OTHER_LENGTHS[(index + 2 * place) % len(_OTHER_LENGTHS)]
        for place, name in enumerate(others)
    }
    if conditions.overlap:
        # An output on top of an empty input would show nothing.
        _, under = operation.overlapping(conditions.overlap)
        if lengths.get(under) == 0:
            lengths[under] = _OTHER_LENGTHS[0]
    if signature.main_length:
        lengths[signature.main_length] = _LENGTHS[0 if brief else index % len(_LENGTHS)]
    return operation.usable_lengths(lengths)


def variations(setup: Setup, operation: Operation, brief: bool) -> list[Conditions]:
    """Conditions that put every buffer at each offset, and try each allowed overlap.

    Unless `brief`, they also give the buffers different offsets, and try every combination.
    """
    step = operation.alignment
    offsets: list[tuple[int, ...]] = [(k,) for k in range(step, max(4, step + 1), step)]
    if not brief and step == 1:
        offsets += [tuple((k + i) % 4 for i in range(4)) for k in range(4)]
    overlaps: list[str | None] = list(operation.may_overlap)
    if not brief or not overlaps:
        overlaps.append(None)
    if brief:
        count = max(len(offsets), len(overlaps), len(_FILLS))
        pairs = list(
            itertools.islice(zip(itertools.cycle(offsets), itertools.cycle(overlaps)), count)
        )
    else:
        pairs = list(itertools.product([(0,), *offsets], overlaps))
    return [
        Conditions(*pair, fill, setup.kind.counts, setup.part.has_far_flash and index == 0)
        for index, (pair, fill) in enumerate(zip(pairs, itertools.cycle(_FILLS)))
    ]


def _in_words(conditions: Conditions) -> str:
    output, _, under = (conditions.overlap or "").rpartition(":")
    offsets = ", ".join(map(str, conditions.offsets))
    phrases = {
        f"with the buffers at offset {offsets}": any(conditions.offsets),
        f"with {output or 'the output'} on top of {under}": conditions.overlap,
        f"with uninitialised RAM holding {conditions.fill:#04x}": conditions.fill != PLAIN.fill,
        "with interrupts, which overwrite the free stack and any multiplier": conditions.interrupts,
        "with its flash data above 64 KB": conditions.far_flash,
    }
    return " and ".join(phrase for phrase, applies in phrases.items() if applies)


def _blamed(finding: Finding, topic: str) -> Finding:
    """The finding, restated as a fault that its conditions bring out."""
    message = f"{_in_words(finding.conditions)}: {finding.message}"
    kind = "abi" if topic == "interrupts" else "memory"
    return replace(finding, kind=kind, message=message, topic=topic)


def _one_at_a_time(conditions: Conditions) -> Iterator[tuple[str, Conditions]]:
    for name in (field.name for field in fields(conditions)):
        alone = replace(PLAIN, **{name: getattr(conditions, name)})
        if alone != PLAIN:
            yield name, alone


def _without(conditions: Conditions, names: set[str]) -> Conditions:
    return replace(conditions, **{name: getattr(PLAIN, name) for name in names})


class _Suspect:
    """A case that failed under some conditions. It tells their faults from those it has anyway."""

    def __init__(self, tally: Tally, session: Session, operation: Operation, case: Case) -> None:
        self._session, self._operation, self._case = session, operation, case
        outcome, self.plain = judge_all(session, operation, case)
        tally.hangs += any(finding.is_endless for finding in self.plain)
        self._returns = outcome is not None
        # If a wrong result is always the same, then another one has another cause.
        self._steady = False
        if outcome and any(finding.actual is not None for finding in self.plain):
            again, _ = judge_all(session, operation, case, Conditions(fill=_FILLS[0]))
            self._steady = again is not None and again.output == outcome.output

    def _is_new(self, finding: Finding) -> bool:
        for plain in self.plain:
            if finding.actual is not None and plain.actual is not None:
                return self._steady and finding.actual != plain.actual
            # With an overlap, the same stray write may be nearest to another buffer.
            moved = finding.conditions.overlap and finding.kind == plain.kind == "memory"
            if finding.cause == plain.cause or (moved and finding.place == plain.place):
                return False
        return self._returns

    def new(self, findings: list[Finding]) -> list[Finding]:
        return list(filter(self._is_new, findings))

    def _under(self, conditions: Conditions) -> list[Finding]:
        return self.new(judge_all(self._session, self._operation, self._case, conditions)[1])

    def causes(self, findings: list[Finding]) -> list[Finding]:
        """Restates the new findings of one run, for each of its conditions that brings one out."""
        if not findings:
            return []
        conditions = findings[0].conditions
        causes = [
            _blamed(again, name)
            for name, alone in _one_at_a_time(conditions)
            for again in self._under(alone)
        ]
        if causes:
            rest = _without(conditions, {cause.topic for cause in causes})
            return causes + self.causes(self._under(rest))
        # Only a combination fails. If that needs the overlap, only that promise is broken.
        if apart := self._under(_without(conditions, {"overlap"})):
            return [_blamed(each, "together") for each in apart]
        if conditions.overlap and self._under(conditions):
            return [_blamed(each, "overlap") for each in findings]
        # On the host, static data lasts from call to call.
        once = (replace(each, message=f"{each.message}, but only once") for each in findings)
        return [_blamed(each, "together") for each in once]


def add_with_causes(
    tally: Tally, session: Session, operation: Operation, findings: list[Finding]
) -> list[Finding]:
    """Adds the findings of one run, each with only the conditions that bring it out.

    Returns those that need some placing of the buffers, some bytes in RAM, or interrupts.
    """
    plain, causes = findings, []
    if findings and findings[0].conditions.in_pieces:
        plain = []
        for finding in findings:
            Suspects(tally, session, operation).add(finding)
    elif findings and findings[0].conditions != PLAIN:
        suspect = _Suspect(tally, session, operation, findings[0].case)
        plain, causes = suspect.plain, suspect.causes(suspect.new(findings))
    for finding in (*plain, *causes):
        tally.add(finding)
    return causes


def _missed_watchdog(
    setup: Setup, operation: Operation, case: Case, outcome: Outcome
) -> Finding | None:
    watchdog, gap = setup.code.watchdog, outcome.longest_gap
    if not watchdog or gap is None or gap <= watchdog.cycles:
        return None
    message = f"{gap:,} cycles pass without a call of {watchdog.function}"
    message += f", and the watchdog allows {watchdog.cycles:,}"
    return new_finding(setup, operation, case, "hang", message, topic="watchdog")


def check_memory(session: Session, operation: Operation, brief: bool, seed: str) -> Tally:
    tally, setup = Tally(), session.setup
    # The conditions that cannot be built, or have no more to show. Later runs leave them out.
    dropped: set[str] = set()
    failed_overlaps: set[str | None] = set()
    if setup.part.has_far_flash:
        try:
            session.program(operation, far_flash=True)
        except TooBig:
            session.program(operation)
            dropped.add("far_flash")  # code that refuses to link there cannot go wrong there
    for index, conditions in enumerate(variations(setup, operation, brief), 1):
        lengths = _lengths(operation, index - 1, conditions, brief)
        case = Case(f"memory-{index}", arbitrary_inputs(operation, f"{seed} {index}", lengths))
        if conditions.overlap in failed_overlaps:
            conditions = _without(conditions, {"overlap"})
        conditions = _without(conditions, dropped)
        outcome, findings = count_all(tally, session, operation, case, conditions)
        if outcome and (missed := _missed_watchdog(setup, operation, case, outcome)):
            tally.add(missed)
        for cause in add_with_causes(tally, session, operation, findings):
            if cause.topic == "overlap":
                failed_overlaps.add(cause.conditions.overlap)
            elif cause.topic in ("interrupts", "far_flash"):
                dropped.add(cause.topic)
            elif findings[0].is_endless:
                dropped |= {cause.topic} - {"together"}
    return tally


def blame_uninitialised_ram(session: Session, operation: Operation, finding: Finding) -> Finding:
    """The finding, restated as a memory fault if it goes away with other bytes in RAM."""
    if finding.kind not in ("wrong-result", "crash") or finding.actual == finding.expected:
        return finding
    case = finding.case
    # A long case is costly, and the check that chose it has looked for its cause.
    if finding.conditions.earlier or not operation.signature.fits(case.inputs, _LONGEST_RETRIED):
        return finding

    def shown(fill: int) -> bool:
        conditions = replace(finding.conditions, fill=fill)
        outcome, findings = judge_all(session, operation, case, conditions)
        return not outcome or any(each.kind == finding.kind for each in findings)

    if len(set(result_of(operation.specification, case.inputs) or b"")) == 1:
        # An output that was never written could pass for this one.
        case = Case(case.id, arbitrary_inputs(operation, "fill"))
    # A fault that does not come again would seem to go away with any fill.
    with contextlib.suppress(MessageTooLong):
        for fill in _FILLS if shown(finding.conditions.fill) else ():
            if not shown(fill):
                message = f"it depends on uninitialised RAM, and is right if that holds {fill:#04x}"
                return replace(
                    finding, kind="memory", message=f"{finding.message}; {message}", topic="fill"
                )
    return finding
