"""Prints what `saltpan check` found."""

from collections import Counter
from collections.abc import Mapping, Sequence

import click
from rich.text import Text

from saltpan.engines.setup import Setup
from saltpan.report import remarks, terminal
from saltpan.runner.job import CHECKS, OWN_CASES
from saltpan.runner.verdict import Verdict
from saltpan.vectors.found import corner_cases

_Cells = dict[str, str | Text]
# In a longer table, the second engines that passed share a line.
_MOST_ROWS = 16


def print_verdict(verdict: Verdict) -> None:
    brief = remarks.is_brief(verdict)
    _print_table(verdict)
    if not brief:
        click.echo()
    terminal.print_wrapped(remarks.how_it_ran(verdict, brief))
    _print_carries(verdict)
    terminal.print_not_run(verdict.not_run, brief)
    terminal.print_wrapped([*remarks.public_places(verdict), *remarks.notes(verdict)])
    terminal.print_wrapped(f"Warning: {warning}" for warning in verdict.report.warnings)
    for cause, reason in verdict.known_causes:
        terminal.print_finding(cause, "KNOWN", "yellow")
        click.echo(f"  {'reason':<12}{reason}")
    for known in verdict.gone:
        click.secho(f"\nFAILED: {known.description}", fg="red", bold=True)
    for cause in verdict.causes:
        terminal.print_finding(cause)

    click.echo()
    if line := share(verdict):
        terminal.print_wrapped([line])
    colour = "red" if verdict.failure else "yellow" if verdict.cut_short else "green"
    first, *rest = conclusion(verdict).split("\n")
    click.secho(first, fg=colour, bold=True)
    terminal.print_wrapped(rest)


def conclusion(verdict: Verdict) -> str:
    if verdict.failure:
        return verdict.failure
    if verdict.cut_short:
        unfinished = dict.fromkeys(f"{op} on {setup.label}" for setup, op in verdict.cut_short)
        return (
            f"INCOMPLETE: {verdict.summary}.\nA known hang or crash kept checks of"
            f" {', '.join(unfinished)} from running. To fail on that: --strict"
        )
    passed = f"Passed: {verdict.summary}.\nAgreed with: {', '.join(verdict.judges)}."
    defined = (operation for operation in verdict.compared if operation.provenance)
    if untimed := [each.name for each in defined if not each.signature.has_secret]:
        passed += f"\nTiming was not checked in {', '.join(untimed)}: no input is secret."
    return passed


def _result(verdict: Verdict, setup: Setup, compared: int) -> Text:
    if any(finding.origin == setup.origin for finding in verdict.findings):
        return Text("FAILED", "bold red")
    if any(finding.origin == setup.origin for finding, _ in verdict.known):
        return Text("known", "yellow")
    if compared:
        return Text("passed", "green")
    return Text("not run" if verdict.request.available(setup) else "not available")


def _cells(verdict: Verdict, setup: Setup) -> _Cells:
    ran = {op: row for (where, op), row in verdict.report.rows.items() if where == setup}
    total = sum((row.compared for row in ran.values()), Counter())
    result = _result(verdict, setup, total.total())
    total["other"] = sum(total[name] for name in OWN_CASES)
    counts = {name: f"{total[name]:,}" if total[name] else "-" for name in (*CHECKS, "other")}
    if total["corner"]:
        listed = sum(len(corner_cases(verdict.request.registry[op])) for op in ran)
        counts["corner"] += f" of {listed:,}"
    return {"target": setup.label, "engine": setup.engine, "result": result, **counts}


def _width(rows: Sequence[Mapping[str, str | Text]], headings: Sequence[str], gap: int) -> int:
    widths = (max([len(name), *(len(row[name]) for row in rows)]) for name in headings)
    return sum(widths) + gap * (len(headings) - 1)


def _print_table(verdict: Verdict) -> None:
    """A check that chooses its own cases has a column if it ran. If room is short, they share."""
    cells = {setup: _cells(verdict, setup) for setup in verdict.request.setups}
    folded = [
        setup
        for setup, row in cells.items()
        if len(cells) > _MOST_ROWS and not setup.on_first_engine and str(row["result"]) == "passed"
    ]
    rows = [row for setup, row in cells.items() if setup not in folded]
    usual = ["target", "engine", "result", *(name for name in CHECKS if name not in OWN_CASES)]
    own = [name for name in OWN_CASES if any(row[name] != "-" for row in rows)]
    shared = len(own) > 1 and _width(rows, [*usual, *own], 1) > terminal.WIDTH
    headings = [*usual, "other"] if shared else [*usual, *own]
    tight = _width(rows, headings, 2) > terminal.WIDTH
    terminal.print_table(headings, ([row[name] for name in headings] for row in rows), 3, tight)
    if shared:
        total = sum((row.compared for row in verdict.report.rows.values()), Counter())
        click.echo(f"Other: {', '.join(f'{name} {total[name]:,}' for name in own)}")
    if folded:
        click.echo(_second_engines(verdict, folded))


def _second_engines(verdict: Verdict, setups: Sequence[Setup]) -> str:
    rows = (row for (setup, _), row in verdict.report.rows.items() if setup in setups)
    compared = sum(row.compared.total() for row in rows)
    engines = Counter(setup.engine for setup in setups)
    names = ", ".join(f"{engine} on {count} target(s)" for engine, count in engines.items())
    return f"Second engines that passed: {names}; {compared:,} cases"


def _print_carries(verdict: Verdict) -> None:
    for (setup, op), row in verdict.report.rows.items():
        if (coverage := row.coverage) and coverage.instructions:
            both = coverage.instructions - len(coverage.unreached)
            share = f"{both:,} of {coverage.instructions:,} instructions saw both values"
            share += f" in {row.compared['carries']:,} runs"
            click.echo(f"Carries of {op} on {setup.label}: {share}")
            for site in coverage.unreached:
                never = f"never saw {site.values[0]}" if len(site.values) == 1 else "never ran"
                click.echo(f"  {site.instruction} {never}: {site.place}")


def share(verdict: Verdict) -> str | None:
    """A sentence on how many of the known and corner cases ran, if that applies."""
    request, ran, listed = verdict.request, 0, 0
    for (_, op), row in verdict.report.rows.items():
        ran += row.compared["known"] + row.compared["corner"]
        listed += len(request.vectors.get(op, [])) + len(corner_cases(request.registry[op]))
    if listed and not request.only_vectors:
        rest = "" if request.plan.thorough or ran >= listed else "; --thorough runs them all"
        return f"Ran {ran:,} of the {listed:,} known and corner cases{rest}."
    return None
