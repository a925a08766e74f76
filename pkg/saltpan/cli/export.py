"""`saltpan export`."""

from pathlib import Path

import click

from saltpan import _shell
from saltpan._errors import Error
from saltpan.arch.parts import PARTS, caveats
from saltpan.cli import options
from saltpan.cli.files import write_files
from saltpan.cli.output import Status
from saltpan.engines.setup import Setup
from saltpan.export import FORMATS, PLATFORMS, Export
from saltpan.export.seal import to_write
from saltpan.report.terminal import print_wrapped


@click.command(cls=options.SingleValued)
@click.option(
    "-t",
    "--target",
    "targets",
    multiple=True,
    type=options.TARGET_NAME,
    help="The chip. The arduino, zephyr and pico formats need none.",
)
@options.profile
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    default=FORMATS[0],
    show_default=True,
    help="flat is saltpan.h, one .c and one .S; arduino also suits PlatformIO.",
)
@click.option(
    "--nacl", is_flag=True, help="Add the headers that give NaCl's and libsodium's names."
)
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    metavar="DIR",
    help="Made if it is not there. Only an earlier export's unchanged files are replaced.",
)
def export(targets: tuple[str, ...], profile: str, form: str, nacl: bool, folder: Path) -> Status:
    """Write the C library, as it was checked, for a firmware project."""
    if len(set(targets)) != 1 and form not in PLATFORMS:
        raise click.UsageError(f"name one target with -t: {', '.join(PARTS)}")
    chosen = Export(form, targets[0] if targets else None, profile, nacl)
    files = chosen.files()
    changed = to_write(folder, files)
    for path in changed:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Error(f"cannot make {path.parent}: {error.strerror}") from error
    write_files(changed)
    for path in (folder / name for name in files):
        click.echo(f"{'Wrote' if path in changed else 'Up to date:'} {path}")
    if chosen.assembly_library:
        only = f"It has only {', '.join(chosen.functions())}."
        print_wrapped([only, *caveats(targets)])
    click.echo(_next_step(chosen, folder))
    return Status.PASSED


def _next_step(chosen: Export, path: Path) -> str:
    folder = _shell.quote(path.as_posix())
    if chosen.format == "zephyr":
        return (
            f"Next: add the full path of {folder} to EXTRA_ZEPHYR_MODULES,"
            " and CONFIG_SALTPAN=y to prj.conf.\n"
            "Cortex-M and RV32IM boards get assembly, and all others portable C."
        )
    if chosen.format == "pico":
        return (
            f'Next: after pico_sdk_init(), add_subdirectory("{path.as_posix()}"),'
            " and link with saltpan::saltpan"
        )
    if chosen.format == "arduino" or not chosen.target:
        return (
            f"Next: put {folder} in your sketchbook's libraries folder, or PlatformIO's lib.\n"
            "AVR, Cortex-M and RV32IM boards get assembly, and all others portable C."
        )
    if chosen.format == "cmake":
        return f'Next: add_subdirectory("{path.as_posix()}"), and link with saltpan::saltpan'
    if chosen.assembly_library:
        return f"Next: {chosen.assembly_library.instructions}"
    toolchain = Setup.of(chosen.target).part.toolchain
    sources = f"{folder}/*.c {folder}/*.S"
    compiler = _shell.join(
        word for word in toolchain.command if not word.startswith(("-D", "-fPIC"))
    )
    if not toolchain.has_libc:
        # The start-up code and the linker script are the project's own.
        return f"Next: {compiler} -Os -c {sources}\nThen link both objects, with --gc-sections."
    return f"Next: {compiler} -Os -Wl,--gc-sections -I{folder} {sources} main.c"
