"""The JSON files of `check`, `bench` and `prove`."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from saltpan.checks.grading import DEVICE, Grades
from saltpan.checks.not_run import NotRun
from saltpan.checks.secrets import secret_names
from saltpan.engines.setup import Setup
from saltpan.model.finding import Finding, Origin
from saltpan.model.operation import show
from saltpan.model.signature import Inputs, for_json
from saltpan.runner.bench_run import Benched
from saltpan.runner.benchmark import Benchmark
from saltpan.runner.campaign import Row
from saltpan.runner.causes import Cause, by_cause
from saltpan.runner.figures import Figures, LibrarySize
from saltpan.runner.job import CHECKS
from saltpan.runner.prove_run import Proving
from saltpan.runner.verdict import Verdict

FORMAT = 1


def _in_hex(inputs: Inputs | None) -> dict[str, str | int] | None:
    return None if inputs is None else for_json(inputs)


def _where(origin: Origin, **more: str) -> dict[str, object]:
    return {
        "target": origin.target,
        "profile": origin.profile,
        "engine": origin.engine,
        **more,
        **dict(origin.departures),
    }


def _finding(finding: Finding) -> dict[str, object]:
    shrunk = finding.inputs != finding.case.inputs
    return _where(finding.origin, op=finding.operation) | {
        "kind": finding.kind,
        "message": finding.message,
        "place": finding.place and asdict(finding.place),
        "case": finding.case.id,
        "inputs": _in_hex(finding.inputs),
        "other_inputs": _in_hex(finding.other_inputs),
        "expected": finding.expected,
        "actual": finding.actual,
        "repeat": finding.commands(),
        "also": [case.id for case in finding.also],
        "callers": list(map(asdict, finding.callers)),
        "evidence": [{"label": label, "text": text} for label, text in finding.evidence],
        "original_inputs": _in_hex(finding.case.inputs) if shrunk else None,
    }


def _with_causes(
    findings: Iterable[Finding], causes: Iterable[Cause], numbers: Iterator[int]
) -> list[dict[str, object]]:
    """An item for each target and engine, so that a program can filter by those.

    The items of one fault have the same `cause`, and list all its targets and engines.
    """
    shared: dict[int, dict[str, object]] = {}
    for cause in causes:
        about: dict[str, object] = {
            "cause": next(numbers),
            "targets": list(dict.fromkeys(origin.target for origin in cause.origins)),
            "engines": list(dict.fromkeys(origin.engine for origin in cause.origins)),
        }
        shared |= {id(finding): about for finding in cause.findings}
    return [_finding(finding) | shared[id(finding)] for finding in findings]


def _public(finding: Finding) -> dict[str, object]:
    return _where(finding.origin, op=finding.operation) | {
        "place": finding.place and asdict(finding.place),
        "callers": list(map(asdict, finding.callers)),
        "reason": finding.public,
    }


def _result(setup: Setup, op: str, row: Row, rules: list[str] | None) -> dict[str, object]:
    return _where(setup.origin, op=op) | {
        "compared": {name: row.compared[name] for name in (*CHECKS, "carries")},
        "assembly" if setup.code.ours else "linked": sorted(row.linked),
        "rules": rules,
        "carries": row.coverage and asdict(row.coverage),
        "remarks": [f"{subject}: {statement}" for subject, statement in sorted(row.remarks)],
    }


def figures(row: Figures | LibrarySize) -> dict[str, Any]:
    fields = asdict(row) | row.departures
    del fields["departures"]
    if isinstance(row, Figures):
        fields["milliseconds"] = row.milliseconds and round(row.milliseconds, 6)
        if not row.functions:
            del fields["functions"]
    return fields


def _builds(setups: Iterable[Setup]) -> list[dict[str, object]]:
    return [_where(setup.origin) | setup.tools() | {"helpers": setup.helpers} for setup in setups]


def bench_tables(measured: Benchmark) -> dict[str, list[dict[str, object]]]:
    return {
        "rows": list(map(figures, measured.rows)),
        "libraries": list(map(figures, measured.libraries.values())),
    }


def _document(findings: Iterable[object], not_run: Iterable[NotRun], **fields: object) -> str:
    document = {
        "format": FORMAT,
        **fields,
        "findings": list(findings),
        "not_run": list(map(asdict, not_run)),
    }
    return json.dumps(document, indent=1) + "\n"


def of_bench(benched: Benched) -> str:
    measured = benched.measured
    fields = bench_tables(measured) | {
        "caveats": measured.caveats,
        "builds": _builds(measured.setups),
        "failed_builds": [
            _where(setup.origin, op=op) | {"message": message}
            for (setup, op), message in measured.failed_builds.items()
        ],
        "passed": not benched.failure,
    }
    findings = _with_causes(measured.findings, by_cause(measured.findings), itertools.count(1))
    return _document(findings, benched.not_run, **fields)


def of_check(verdict: Verdict) -> str:
    rules, numbers = verdict.rules_followed(), itertools.count(1)
    findings = _with_causes(verdict.findings, verdict.causes, numbers)
    known = _with_causes(
        (finding for finding, _ in verdict.known), (c for c, _ in verdict.known_causes), numbers
    )
    return _document(
        findings,
        verdict.not_run,
        passed=not verdict.failure,
        seed=verdict.request.plan.seed,
        results=[_result(*key, row, rules.get(key)) for key, row in verdict.report.rows.items()],
        builds=_builds(verdict.request.setups),
        defined=[
            {
                "op": operation.name,
                "reference": operation.provenance.reference,
                "secret_inputs": secret_names(operation),
            }
            for operation in verdict.compared
            if operation.provenance
        ],
        notes=_with_causes(verdict.notes, verdict.note_causes, numbers),
        known=[item | {"reason": why} for item, (_, why) in zip(known, verdict.known, strict=True)],
        known_gone=list(map(asdict, verdict.gone)),
        public=list(map(_public, verdict.public)),
        public_unmatched=list(map(asdict, verdict.idle_public)),
        warnings=list(map(asdict, verdict.report.warnings)),
    )


def of_prove(proving: Proving) -> str:
    attempts = proving.attempts
    proofs = [
        _where(each.setup.origin, op=each.kernel)
        | {
            "result": each.ending.value,
            "statement": each.statement,
            "overlaps": each.overlaps,
            "reason": each.reason,
            "place": each.place and asdict(each.place),
            "seconds": round(each.seconds, 2),
        }
        for each in attempts
    ]
    found = [each.finding for each in attempts if each.finding]
    findings = _with_causes(found, by_cause(found), itertools.count(1))
    builds = _builds(dict.fromkeys(each.setup for each in attempts))
    return _document(findings, proving.not_run, passed=proving.passed, proofs=proofs, builds=builds)


def of_grades(grades: Grades) -> str:
    findings: Iterable[object] = (
        {
            **dict.fromkeys(("profile", "engine", "place", "other_inputs")),
            "target": DEVICE,
            "op": fault.op,
            "kind": "wrong-result",
            "message": fault.message,
            "case": fault.case.id,
            "inputs": _in_hex(fault.case.inputs),
            "expected": show(fault.case.stated[0]),
            "actual": fault.actual,
            "repeat": [],
        }
        for fault in grades.faults
    )
    return _document(findings, grades.not_run, passed=not grades.failure, graded=grades.graded)
