"""A check's results as JUnit XML: a test case for each operation on each engine."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from saltpan.checks.grading import DEVICE, Grades
from saltpan.checks.not_run import NotRun
from saltpan.model.finding import Origin, labelled
from saltpan.runner.causes import Cause
from saltpan.runner.verdict import Verdict

# A compiler's or a crashing program's output may hold them, and XML cannot.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _text(causes: Iterable[tuple[str, Cause]], subject: tuple[Origin, str]) -> str:
    """Those of one operation on one setup. Each is given in full only where it says most."""
    lines = []
    for word, cause in causes:
        if cause.first.subject == subject:
            lines += [f"{word} {cause.title}", *labelled(cause.rows())]
        elif any(finding.subject == subject for finding in cause.findings):
            lines.append(f"{word} {cause.title}; see {_group(cause.first.origin)}")
    return "\n".join(lines)


def _group(origin: Origin) -> str:
    return f"{origin.label}.{origin.engine}"


def _case(suite: Element, group: str, name: str, outcome: str = "", message: str = "") -> Element:
    case = SubElement(suite, "testcase", classname=f"saltpan.{group}", name=name)
    if outcome:
        SubElement(case, outcome, message=message)
    return case


def of_check(verdict: Verdict) -> str:
    suite = Element("testsuite", name="saltpan")
    properties = SubElement(suite, "properties")
    for setup in verdict.request.setups:
        if setup.on_first_engine:
            SubElement(properties, "property", name=f"compiler.{setup.label}", value=setup.compiler)
    failures = [("FAILED", cause) for cause in verdict.causes]
    remarks = [("NOTE", cause) for cause in verdict.note_causes]
    remarks += [(f"KNOWN ({reason})", cause) for cause, reason in verdict.known_causes]
    for (setup, op), row in verdict.report.rows.items():
        if not row.compared.total():
            continue
        subject = (setup.origin, op)
        case = _case(suite, _group(setup.origin), op)
        # A test case that failed must say so, even if another has the finding's details.
        if causes := [c for c in verdict.causes if any(f.subject == subject for f in c.findings)]:
            message = "; ".join(f"{c.first.kind}: {c.first.message}" for c in causes)
            failure = SubElement(case, "failure", type=causes[0].first.kind, message=message)
            failure.text = _text(failures, subject)
        said = _text(remarks, subject)
        SubElement(case, "system-out").text = f"{row.compared.total()} cases compared\n{said}"
    for known in verdict.gone:
        _case(
            suite, known.target, f"known {known.kind} of {known.op}", "failure", known.description
        )
    return _document(suite, verdict.not_run, verdict.failure)


def of_grades(grades: Grades) -> str:
    suite = Element("testsuite", name="saltpan")
    for op in grades.graded:
        case = _case(suite, DEVICE, op)
        if faults := [fault for fault in grades.faults if fault.op == op]:
            message = f"{len(faults):,} of {grades.graded[op]:,} cases failed"
            failure = SubElement(case, "failure", type="wrong-result", message=message)
            failure.text = "\n".join(f"{fault.case.id}: {fault.message}" for fault in faults)
    return _document(suite, grades.not_run, grades.failure)


def _document(suite: Element, not_run: Iterable[NotRun], failure: str | None) -> str:
    root = Element("testsuites")
    root.append(suite)
    for entry in not_run:
        group = f"{entry.target}.{entry.engine}" if entry.target else "any"
        _case(suite, group, f"not run: {entry.subject}", "skipped", entry.reason)
    # A run that failed for another reason must not look green.
    if failure and suite.find("*/failure") is None:
        _case(suite, "any", "the whole run", "failure", failure)

    counts = {
        "tests": "testcase",
        "failures": "*/failure",
        "errors": "*/error",
        "skipped": "*/skipped",
    }
    suite.attrib |= {name: str(len(suite.findall(pattern))) for name, pattern in counts.items()}
    indent(root)
    text = _FORBIDDEN.sub("?", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
