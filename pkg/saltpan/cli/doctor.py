"""`saltpan doctor`."""

import textwrap
from collections.abc import Iterator

import click

from saltpan._cache import cache_folder
from saltpan._errors import Error
from saltpan.arch.family import Family
from saltpan.arch.parts import PARTS
from saltpan.catalog import OPERATIONS
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.results import check_results
from saltpan.checks.taint import why_no_taint
from saltpan.cli.output import Status
from saltpan.engines import valgrind
from saltpan.engines.session import Session
from saltpan.engines.setup import Setup
from saltpan.manifest import plugins
from saltpan.model.operation import Case
from saltpan.report import terminal


def _trouble(setup: Setup) -> str | None:
    """Builds and runs one multiplication, since tools that are installed may still not work."""
    operation = OPERATIONS["mul256"]
    case = Case("doctor", arbitrary_inputs(operation, "doctor"))
    try:
        with Session(setup) as session:
            findings = check_results(session, operation, [case]).findings
    except Error as error:
        return str(error)
    return f"{findings[0].kind}: {findings[0].message}" if findings else None


def _plugins() -> Iterator[str]:
    """A line for each operation that another package registers. This imports them all."""
    for name, (entry, *_) in plugins.installed().items():
        try:
            plugins.with_plugin(OPERATIONS, name)
            yield f"The operation {name} is from {plugins.package_of(entry)}."
        except Error as error:
            yield f"The operation {name} cannot be used:\n  {error}"


@click.command()
def doctor() -> Status:
    """Say which targets can run here, and what the others need.

    Exits with 1 only if a target has its tools and still does not work.
    """
    rows = []
    # The engines that each note is about, by the note.
    notes: dict[str, list[str]] = {}
    lacking: dict[Family, dict[str, None]] = {}
    versions: dict[str, str | None] = {}
    status = Status.PASSED
    for part in PARTS.values():
        for engine in part.engines:
            setup = Setup.of(part.name, engine=engine)
            versions |= {tool.name: tool.version() for tool in setup.requires}
            state = "ready"
            if note := setup.missing():
                state = "tools missing"
                lacking.setdefault(part.family, {})[part.name] = None
            elif note := _trouble(setup):
                state, status = "BROKEN", Status.FAILED
            elif note := setup.why_results_only():
                state = "results only"
            rows.append([part.name, part.description, engine, state])
            if note:
                notes.setdefault(note, []).append(f"{part.name} on {engine}")
    versions |= {tool.name: tool.version() for tool in valgrind.REQUIRES}
    if note := why_no_taint():
        notes.setdefault(note, []).append("For the timing check on the host")
    terminal.print_table(["target", "part", "engine", "state"], rows, left=4)
    click.echo()
    for name, version in versions.items():
        click.echo(f"{name:<19}{version or 'missing'}")
    click.echo(f"{'cache':<19}{cache_folder()}")
    for note, subjects in notes.items():
        click.echo(f"\n{click.wrap_text(', '.join(subjects), 100)}:\n{textwrap.indent(note, '  ')}")
    for family, names in lacking.items():
        if family.installing:
            click.echo(f"\nFor {' and '.join(names)}, the tools come from your system:")
        for system, commands in family.installing:
            click.echo(f"  {system:<16}" + commands.replace("\n", "\n" + " " * 18))
    for line in _plugins():
        click.echo(f"\n{line}")
    return status
