"""Weighs a report: which findings fail it, and which are known or only notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from saltpan._errors import TooBig
from saltpan.catalog.common import references
from saltpan.checks.not_run import Foreign, NotRun, Unavailable
from saltpan.engines.setup import Setup
from saltpan.manifest import Known
from saltpan.model.finding import Finding
from saltpan.model.operation import Operation
from saltpan.model.public import Public
from saltpan.runner.campaign import Report
from saltpan.runner.causes import Cause, by_cause, exact_sightings
from saltpan.runner.request import Request

_TIMING_CHECKS = ("timing", "tracked")


@dataclass
class Verdict:
    request: Request
    report: Report
    not_run: list[NotRun]
    strict: bool
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    # Findings that the manifest lists, with its reasons; and entries there that did not occur.
    known: list[tuple[Finding, str]] = field(default_factory=list)
    gone: list[Known] = field(default_factory=list)
    # Branches and addresses that depend on a secret, but are no fault.
    public: list[Finding] = field(default_factory=list)
    # If code did not fit a part that was asked for.
    unbuilt: TooBig | None = None

    @cached_property
    def causes(self) -> list[Cause]:
        return by_cause(self.findings)

    @cached_property
    def known_causes(self) -> list[tuple[Cause, str]]:
        """The known findings' causes, each with its entry's reason."""
        return [
            (cause, reason)
            for reason in dict.fromkeys(reason for _, reason in self.known)
            for cause in by_cause([finding for finding, why in self.known if why == reason])
        ]

    @cached_property
    def note_causes(self) -> list[Cause]:
        return by_cause(self.notes)

    @property
    def idle_public(self) -> list[Public]:
        """The manifest's [[public]] entries that matched nothing, where secrets were followed."""
        entries = dict.fromkeys(
            entry
            for (setup, _), row in self.report.rows.items()
            if any(row.compared[check] for check in _TIMING_CHECKS)
            for entry in setup.code.public
        )
        return [each for each in entries if not any(each.covers(f.places) for f in self.public)]

    @property
    def failure(self) -> str | None:
        if self.findings:
            return f"FAILED: {len(self.causes)} finding(s); {self.summary}."
        if self.gone:
            return f"FAILED: {len(self.gone)} known finding(s) no longer occur; {self.summary}."
        if self.unbuilt:
            return f"FAILED: the code does not fit; {self.summary}."
        if not self.report.total:
            return "FAILED: nothing was compared."
        if self.request.only_vectors and self._skipped_cases:
            return f"FAILED: not every case of the vector files was run; {self.summary}."
        missed = any(not isinstance(entry, Unavailable) or entry.asked for entry in self.not_run)
        return f"FAILED under --strict: {self.summary}." if self.strict and missed else None

    @property
    def _skipped_cases(self) -> bool:
        """Whether a case of the vector files was left out.

        It does not count if a target that nobody chose lacks an operation that another ran,
        nor if it is in a published suite's section for something that saltpan does not have.
        """
        ran = {op for (_, op), row in self.report.rows.items() if row.compared.total()}
        in_other_shards = {
            operation.name
            for setup in self.request.setups
            for operation in self.request.available(setup)
            if (setup, operation.name) not in self.report.rows
        }
        return any(
            (entry.cases and not isinstance(entry, Foreign))
            or (isinstance(entry, Unavailable) and entry.asked)
            or (entry.op and entry.op not in ran | in_other_shards)
            for entry in self.not_run
        )

    @property
    def cut_short(self) -> list[tuple[Setup, str]]:
        """The setups and operations whose checks did not all run, after hangs or crashes."""
        return [subject for subject, row in self.report.rows.items() if row.cut_short]

    @property
    def summary(self) -> str:
        counts: Counter[str] = Counter()
        counts["known finding(s)"], counts["note(s)"] = (
            len(self.known_causes),
            len(self.note_causes),
        )
        for entry in self.not_run:
            what = "case" if entry.cases else "operation" if entry.op else "engine"
            what = what if entry.target or entry.op or entry.cases else "reference"
            fate = "not available" if isinstance(entry, Unavailable) else "not run"
            counts[f"{what}(s) {fate}"] += entry.cases or 1
        rest = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
        return f"{self.report.total:,} cases compared{rest}"

    @property
    def judges(self) -> list[str]:
        """The sources of the answers that the results were compared with."""
        vectors = self.request.vectors
        answered = {op for (_, op), row in self.report.rows.items() if row.compared["known"]}
        listed = {case.source: None for op in vectors if op in answered for case in vectors[op]}
        # A quota or a shard may have left out all the cases of a file.
        sources = [s for s in listed if any(s in row.sources for row in self.report.rows.values())]
        names = (name for name, why in _references(self.request, self.report) if not why)
        specifications = (
            each.provenance.reference if each.provenance else "the specification"
            for each in self.compared
        )
        return list(dict.fromkeys([*specifications, *sources, *names]))

    @property
    def compared(self) -> list[Operation]:
        """The operations of which any result was compared."""
        ran = {op for (_, op), row in self.report.rows.items() if row.compared.total()}
        return [operation for operation in self.request.operations if operation.name in ran]

    def rules_followed(self) -> dict[tuple[Setup, str], list[str]]:
        """Returns the rules that fit all the answers of a user's code, where it had a choice."""
        wrong = {f.subject for f in self.report.findings if f.kind == "wrong-result"}
        return {
            (setup, op): [
                name
                for name in self.request.registry[op].rule_names
                if name not in row.broken_rules
            ]
            for (setup, op), row in self.report.rows.items()
            if row.broken_rules and setup.on_first_engine and (setup.origin, op) not in wrong
        }


def _references(request: Request, report: Report) -> dict[tuple[str, str | None], list[str]]:
    """Returns the operations that ran, by each reference's name and why it is missing, if it is."""
    operations: dict[tuple[str, str | None], list[str]] = {}
    for op in dict.fromkeys(op for (_, op), row in report.rows.items() if row.compared.total()):
        for name, reference in request.registry[op].references.items():
            operations.setdefault((name, references.missing(reference)), []).append(op)
    return operations


def _matches(known: Known, finding: Finding) -> bool:
    """Whether a [[known]] entry covers the finding. None covers a fault in a vector file."""
    found = (finding.origin.target, finding.operation, finding.kind)
    if (known.target, known.op, known.kind) != found or finding.topic.startswith("file"):
        return False
    return not known.functions or any(each.function in known.functions for each in finding.places)


def _entries_for(finding: Finding, known: Sequence[Known], report: Report) -> list[Known]:
    """The [[known]] entries that cover the finding."""
    entries = [entry for entry in known if _matches(entry, finding)]
    if entries or not known:
        return entries
    # It may be another sighting of a fault that was found with its instruction.
    exact = exact_sightings(finding, report.findings)
    covering = [[entry for entry in known if _matches(entry, each)] for each in exact]
    return covering[0] if covering and all(covering) else []


def _looked_for(known: Known, report: Report) -> bool:
    """Whether a check that could show it ran, and no hang or crash cut the others short."""
    rows = [
        row for (s, op), row in report.rows.items() if (s.target, op) == (known.target, known.op)
    ]
    if any(row.cut_short for row in rows):
        return False
    checks = _TIMING_CHECKS if known.kind == "timing" else ("memory",)
    return any(row.compared[check] for row in rows for check in checks)


def weigh(request: Request, report: Report, not_run: Sequence[NotRun], strict: bool) -> Verdict:
    """`not_run` is what was left out beforehand."""
    absent = [
        NotRun(f"{reason}\nIt would confirm {', '.join(operations)}.")
        for (_, reason), operations in _references(request, report).items()
        if reason
    ]
    verdict = Verdict(request, report, [*not_run, *report.not_run, *absent], strict)
    occurring: set[Known] = set()
    for finding in report.findings:
        if finding.public:
            verdict.public.append(finding)
            continue
        entries = _entries_for(finding, request.known, report)
        occurring.update(entries)
        if finding.is_note:
            if finding.origin.on_first_engine:
                verdict.notes.append(finding)
        elif entries:
            verdict.known.append((finding, entries[0].reason))
        else:
            verdict.findings.append(finding)
    verdict.gone = [
        known for known in request.known if known not in occurring and _looked_for(known, report)
    ]
    return verdict
