"""What a check returns."""

from dataclasses import dataclass, field

from saltpan.checks.coverage import Coverage
from saltpan.model.finding import Finding


@dataclass
class Tally:
    # Cases that ran and had their outcome compared, whatever the verdict.
    compared: int = 0
    # Of the stated answers among those cases.
    sources: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    # For each case that was not run, the reason.
    not_run: list[str] = field(default_factory=list)
    # The operation's rules that some answer went against.
    broken_rules: set[str] = field(default_factory=set)
    # Of the slowest case, if the engine counts.
    cycles: int = 0
    # Our assembly kernels, or a user's source files, that the build really holds.
    linked: list[str] = field(default_factory=list)
    # Why the code does not fit the part, if it does not.
    too_big: str | None = None
    coverage: Coverage | None = None
    # What the report should say of how the check ran: pairs of a subject and a statement.
    remarks: set[tuple[str, str]] = field(default_factory=set)
    # How many cases hung; and how many have not returned, since the last that did.
    hangs: int = 0
    unreturned: int = 0
    # Whether the code hangs so often that no further job should run it.
    stuck: bool = False

    def add(self, finding: Finding) -> None:
        """Keeps the first of each cause, and the cases of the rest."""
        for index, first in enumerate(self.findings):
            if first.cause == finding.cause:
                self.findings[index] = first.joined(finding)
                return
        self.findings.append(finding)
