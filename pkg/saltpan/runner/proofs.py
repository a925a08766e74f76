"""Takes one kernel of one build to one of three endings: proved, refuted or not decided."""

import enum
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.places import place_at
from saltpan.checks.results import judge
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.model.conditions import PLAIN, Conditions
from saltpan.model.finding import Finding, Place
from saltpan.model.operation import Case, Operation
from saltpan.prove.claim import Claim
from saltpan.prove.counterexample import counterexamples, sampled_counterexamples
from saltpan.prove.cpus import MACHINES
from saltpan.prove.decide import Proved, decide
from saltpan.prove.execution import claims, library_claims
from saltpan.prove.stops import Stop
from saltpan.runner.placements import misplaced
from saltpan.runner.proof_entry import NoEntry, entry_of
from saltpan.vectors.found import corner_cases

SECONDS = 120
# The share of the time that a proof may take. The rest is for finding a counterexample.
_FOR_THE_PROOF = 0.75


class Ending(enum.Enum):
    PROVED = "proved"
    REFUTED = "refuted"
    NOT_DECIDED = "not decided"


@dataclass(frozen=True)
class Attempt:
    setup: Setup
    kernel: str
    ending: Ending
    seconds: float = 0
    # If it is proved: the equation, after the call if that is a user's; and the overlaps covered.
    statement: str | None = None
    overlaps: tuple[str, ...] = ()
    # If it is refuted: what the simulator saw.
    finding: Finding | None = None
    # If it is not decided: why, and at which instruction.
    reason: str | None = None
    place: Place | None = None


def has_equation(operation: Operation) -> bool:
    """Whether it is a kernel whose contract the prover can state."""
    return bool(operation.contract and operation.contract.is_algebraic)


def knows_cpu(setup: Setup) -> bool:
    return setup.part.family.tracker in MACHINES


class _Ended(Exception):
    """There will be no proof. It has either a finding or a reason."""

    def __init__(self, cause: Finding | str, address: int | None = None) -> None:
        self.cause, self.address = cause, address


class _Prover:
    def __init__(self, session: Session, kernel: Operation, seconds: float) -> None:
        self.session, self.setup, self.kernel = session, session.setup, kernel
        self.entry = entry_of(self.setup, kernel)
        self.start = time.monotonic()
        self.deadline = self.start + seconds
        self.proof_deadline = self.start + _FOR_THE_PROOF * seconds

    def prove(self) -> str:
        """Returns what was proved, or raises _Ended."""
        # This also shows that the adapter calls the function as the proof does.
        self._try([Case("random", arbitrary_inputs(self.kernel, "prove"))])
        # These refute most faults long before a search gives up, and trust no part of the prover.
        self._try(corner_cases(self.kernel))
        found = self._claims()
        for claim in found:
            self._try_samples(claim)
        for claim in found:
            self._settle(claim)
        contract = self.entry.contract
        equation = contract.equation
        if found[0].factor != 1:
            equation += f" / 2^{found[0].factor.bit_length() - 1}"
        if contract.modulus:
            equation += f" (mod {contract.modulus.formula})"
        call = f"{self.entry.function}({', '.join(contract.argument_names)})"
        return equation if self.setup.code.ours else f"{call}: {equation}"

    def _try(self, cases: Iterable[Case], conditions: Conditions = PLAIN) -> None:
        """Ends the attempt if the simulator sees the kernel fail on one of these."""
        for case in cases:
            if finding := judge(self.session, self.kernel, case, conditions)[1]:
                raise _Ended(finding)
            if time.monotonic() > self.deadline:
                return

    def _claims(self) -> list[Claim]:
        setup, entry, contract = self.setup, self.entry, self.entry.contract
        try:
            if setup.code.ours:
                return library_claims(setup, self.kernel, self.proof_deadline)
            given = (entry.program, contract, entry.function, contract.montgomery)
            return claims(setup.part.family, *given, self.proof_deadline)
        except Stop as stop:
            for overlap in contract.may_overlap:
                self._try(corner_cases(self.kernel), Conditions(overlap=overlap))
            finding = misplaced(setup, self.kernel, self.deadline)
            raise _Ended(finding or stop.reason, stop.address) from None

    def _try_samples(self, claim: Claim) -> None:
        """No time goes on proving a claim that one of its own samples breaks."""
        found = sampled_counterexamples(claim)
        if not claim.is_stage:
            self._try(_cases(found), conditions_of(claim))
        elif any(found):
            raise _Ended("the claim about one of its field operations fails on a sample")

    def _settle(self, claim: Claim) -> None:
        verdict = decide(claim, self.proof_deadline)
        if isinstance(verdict, Proved):
            return
        if not claim.is_stage:
            seeds = (case.inputs for case in corner_cases(self.kernel))
            found = counterexamples(claim, verdict.suspects, self.deadline, seeds)
            self._try(_cases(found), conditions_of(claim))
        raise _Ended(verdict.reason, verdict.address)


def conditions_of(claim: Claim) -> Conditions:
    """How the simulator makes the call that the claim is about."""
    return Conditions(overlap=next(iter(claim.overlap), None))


def _cases(found: Iterable[dict[str, bytes]]) -> Iterator[Case]:
    return (Case("counterexample", {**operands}) for operands in found)


def attempt(setup: Setup, kernel: Operation, seconds: float = SECONDS) -> Attempt:
    """The time does not include the build. Raises BuildError."""
    undecided = (setup, kernel.name, Ending.NOT_DECIDED)
    if not knows_cpu(setup):
        return Attempt(*undecided, reason="the prover does not know this CPU's instructions")
    if not has_equation(kernel):
        return Attempt(*undecided, reason="it has no contract in the form of a polynomial")
    with Session(setup) as session:
        try:
            prover = _Prover(session, kernel, seconds)
        except NoEntry as error:
            return Attempt(*undecided, reason=str(error))
        try:
            statement = prover.prove()
        except _Ended as end:
            spent, image = time.monotonic() - prover.start, prover.entry.program.image
            if isinstance(end.cause, Finding):
                return Attempt(setup, kernel.name, Ending.REFUTED, spent, finding=end.cause)
            place = None if end.address is None else place_at(image, end.address)
            return Attempt(*undecided, spent, reason=end.cause, place=place)
    spent, overlaps = time.monotonic() - prover.start, prover.entry.contract.may_overlap
    return Attempt(setup, kernel.name, Ending.PROVED, spent, statement, overlaps)
