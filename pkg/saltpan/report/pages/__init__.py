"""The pages that `--html` writes."""

from xml.etree.ElementTree import Element

from saltpan.checks.grading import DEVICE, Grades
from saltpan.engines.setup import Setup
from saltpan.report import check_text, compilers, figure_tables, remarks
from saltpan.report.pages import sections
from saltpan.report.pages.markup import page, table, tag
from saltpan.report.pages.sections import cell
from saltpan.runner.bench_run import Benched
from saltpan.runner.benchmark import Benchmark
from saltpan.runner.causes import by_cause
from saltpan.runner.figures import Figures
from saltpan.runner.verdict import Verdict

_MOST_FAULTS = 200


def of_check(subject: str, verdict: Verdict, measured: Benchmark) -> str:
    findings, request = sections.Findings(), verdict.request
    for cause in verdict.causes:
        findings.add("FAILED", cause)
    for cause, reason in verdict.known_causes:
        findings.add("KNOWN", cause, ("reason", reason))
    for cause in verdict.note_causes:
        findings.add("NOTE", cause)

    def outcome(setup: Setup, op: str) -> Element:
        if (found := findings.cell(setup, op)) is not None:
            return found
        if setup.lacks(verdict.request.registry[op]):
            return cell("absent", "not available")
        row = verdict.report.rows.get((setup, op))
        if not row or not row.compared.total():
            return cell("absent", "not run")
        if left := row.not_run.total():
            return cell(
                "partly", "passed", f"{row.compared.total():,}; {left:,} not run", "not-run"
            )
        return cell("passed", "passed", f"{row.compared.total():,}")

    ops = [operation.name for operation in request.operations]
    share = check_text.share(verdict) or ""
    legend = tag("p", f"Under each result is the number of cases compared. {share}")
    gone = sections.listed(f"FAILED: {known.description}" for known in verdict.gone)
    parts = {
        "Results": [legend, sections.matrix(request.setups, ops, outcome)],
        "Findings": gone + findings.articles,
        "Compiler warnings": sections.listed(map(str, verdict.report.warnings)),
        "Public": sections.listed(remarks.public_places(verdict)),
        "Not run": sections.not_run(verdict.not_run),
        "Not measured": sections.not_run(measured.not_run),
        "Tools": sections.tools(request.setups) + sections.listed(remarks.how_it_ran(verdict)),
        "Charts": sections.charts(measured),
        "Figures": sections.figures(measured),
    }
    return page(
        f"saltpan check: {subject}",
        check_text.conclusion(verdict),
        bool(verdict.failure),
        parts,
        not verdict.cut_short,
    )


def of_bench(benched: Benched) -> str:
    measured, comparison = benched.measured, benched.comparison
    failed_builds = measured.failed_builds
    findings = sections.Findings()
    for cause in by_cause(measured.findings):
        findings.add("FAILED", cause)

    def outcome(setup: Setup, op: str) -> Element:
        if (setup, op) not in measured.results:
            return cell("absent", "not available", link="not-run")
        if isinstance(row := measured.results[setup, op], Figures):
            if row.cycles is None:
                return cell("absent", "no cycle model")
            time = f"{figure_tables.milliseconds(row)} ms at {row.clock_mhz} MHz"
            return cell("number", f"{row.cycles:,}", time)
        if (setup, op) in failed_builds:
            return cell("failed", "FAILED", "to build", "failed-builds")
        found = findings.cell(setup, op)
        return cell("absent", "not run", link="not-run") if found is None else found

    ops = dict.fromkeys(op for _, op in measured.results)
    changes = (comparison.details() if comparison else {}).items()
    parts = {
        "Cycles": [sections.matrix(measured.setups, ops, outcome), *sections.caveats(measured)],
        "Failed builds": [
            sections.article("FAILED", f"{op} on {setup.label}", [("cause", text)], f"build-{n}")
            for n, ((setup, op), text) in enumerate(failed_builds.items(), 1)
        ],
        "Findings": findings.articles,
        "Baseline": [
            part
            for title, lines in reversed(changes)
            for part in (tag("h3", title), *sections.listed(lines))
        ],
        "Not run": sections.not_run(benched.not_run),
        "Tools": sections.tools(measured.setups)
        + sections.listed(compilers.sentences(measured.setups)),
        "Charts": sections.charts(measured),
        "Figures": sections.figures(measured),
        "Functions": [
            tag("details", tag("summary", title), table(*cells), open="open")
            for title, cells in figure_tables.functions(measured)
        ],
    }
    title = f"saltpan bench: {benched.subject}"
    return page(title, benched.conclusion, bool(benched.failure), parts)


def of_grades(subject: str, grades: Grades) -> str:
    def outcome(op: str, count: int) -> Element:
        if failed := sum(fault.op == op for fault in grades.faults):
            return cell("failed", "FAILED", f"{failed:,} of {count:,}", "findings")
        return cell("passed", "passed", f"{count:,}")

    faults = [
        sections.article("FAILED", fault.title, fault.rows(), f"finding-{number}")
        for number, fault in enumerate(grades.faults[:_MOST_FAULTS], 1)
    ]
    if (more := len(grades.faults) - _MOST_FAULTS) > 0:
        faults.append(tag("p", f"And {more:,} more. --json has them all."))
    rows = ((op, outcome(op, count)) for op, count in grades.graded.items())
    parts = {
        "Results": [table(["operation", DEVICE], rows, 2)],
        "Findings": faults,
        "Not run": sections.not_run(grades.not_run),
    }
    return page(f"saltpan check: {subject}", grades.conclusion, bool(grades.failure), parts)
