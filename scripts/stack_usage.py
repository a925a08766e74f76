"""Measures how much stack each worker can use in one build, for stack_depths.py."""

import functools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from saltpan._sources import ASM, LIB
from saltpan.arch.parts import PARTS
from saltpan.arch.toolchain import is_clang
from saltpan.catalog import KERNELS, OPERATIONS
from saltpan.engines.setup import Setup
from saltpan.runner.figures import Figures, measure

TINY = "-DSALTPAN_TINY"
# Allowed for a function that is not ours: a helper of the compiler's, or the watchdog's hook.
FOREIGN_FRAME = {"saltpan_feed": 16}
HELPER_FRAME = 6
# For assembly that the C calls but that is no kernel: a kernel that runs it, and so is as deep.
_KERNEL_AROUND = {
    "saltpan_chacha20_blocks": "chacha20_core",
    "saltpan_poly1305_blocks": "poly1305_block",
    "saltpan_salsa20_blocks": "salsa20_core",
    "saltpan_sha256_blocks": "sha256_compress",
    "saltpan_x25519_steps": "x25519_step",
}
_WEIERSTRASS_KERNELS = [name for name in KERNELS if re.match(r"fe(160|192|224|256)_", name)]


@dataclass(frozen=True)
class Build:
    target: str
    # After the target's own, so that they can name another part of its family.
    flags: tuple[str, ...] = ()
    level: str = "s"
    cc: str | None = None


def workers() -> list[str]:
    text = "".join(path.read_text() for path in sorted(LIB.rglob("*.c")))
    return sorted(set(re.findall(r"SALTPAN_RUN(?:_OR_HALT)?\((\w+),", text)))


def _compile(build: Build, folder: Path) -> None:
    toolchain = PARTS[build.target].adjusted(build.cc).toolchain
    command = [*toolchain.command, *toolchain.header_flags(), *build.flags, f"-O{build.level}"]
    command += ["-std=c99", "-ffreestanding", "-fstack-usage", "-w", "-c", str(LIB / "saltpan.c")]
    subprocess.run([*command, "-o", "saltpan.o"], cwd=folder, check=True)


def _calls(path: Path) -> dict[str, set[str]]:
    """Returns what each function refers to. Every function has a section of its own name."""
    calls: dict[str, set[str]] = {}
    with path.open("rb") as file:
        elf = ELFFile(file)
        sections = [section.name.removeprefix(".text.") for section in elf.iter_sections()]
        table = elf.get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        names = [
            sections[symbol["st_shndx"]] if isinstance(symbol["st_shndx"], int) else symbol.name
            for symbol in table.iter_symbols()
        ]
        for section in elf.iter_sections():
            if isinstance(section, RelocationSection):
                caller = sections[section["sh_info"]]
                used = {names[entry["r_info_sym"]] for entry in section.iter_relocations()}
                calls.setdefault(caller, set()).update(used - {caller})
    return calls


def _tiny_assembly(target: str) -> str:
    folder = "armv6m" if target.startswith("cortex-m") else target
    return "".join(path.read_text() for path in sorted(ASM.glob(f"{folder}/*tiny*.S")))


@functools.cache
def _stated_depths(target: str) -> dict[str, int]:
    """Returns the depths that the tiny profile's functions state, where they are no kernels."""
    stated = r"Stack: (\d+) bytes, with return addresses\.(?s:.*?)\n(saltpan_\w+):"
    return {name: int(size) for size, name in re.findall(stated, _tiny_assembly(target))}


@functools.cache
def _kernel_depth(target: str, name: str, tiny: bool) -> int:
    """Returns the most stack that any of the chip's versions of the kernel uses."""
    targets = ("msp430", "msp430x16", "msp430x32") if "msp430" in target else (target,)
    profiles = ("fast", "small") if target == "avr" else ("fast",)
    if tiny and _tiny_assembly(target):
        profiles = ("tiny",)
    runs = [
        measure(Setup.of(each, profile), OPERATIONS[name])
        for each in targets
        for profile in profiles
    ]
    depths = [run.stack_bytes for run in runs if isinstance(run, Figures)]
    assert len(depths) == len(runs), runs
    return max(depths)


def call_graph(build: Build, return_address: int) -> tuple[dict[str, int], dict[str, set[str]]]:
    """Each C function's frame, with its return address, and what it calls."""
    with tempfile.TemporaryDirectory() as folder:
        _compile(build, Path(folder))
        calls = _calls(Path(folder, "saltpan.o"))
        usage = Path(folder, "saltpan.su").read_text()
    clang = is_clang(PARTS[build.target].adjusted(build.cc).toolchain.compiler)
    frames: dict[str, int] = {}
    # A compiler may make copies of a function, with a suffix.
    for name, size in re.findall(r"(?m):(saltpan_\w+)[\w.]*\t(\d+)", usage):
        frames[name] = max(frames.get(name, 0), int(size) + (return_address if clang else 0))
    if "msp430" in build.target and "saltpan_limb_product" in frames:
        frames["saltpan_limb_product"] += 2  # its inline assembly pushes the status register
    # A whole ladder step is at most 6 bytes deeper than a kernel: less than a formula's frames.
    for name in ("ec_do", "ec_step", "ec_square", "ec_swap", "ec_multiply"):  # through pointers
        calls.setdefault(f"saltpan_{name}", set()).update(
            f"saltpan_{kernel}" for kernel in _WEIERSTRASS_KERNELS
        )
    return frames, calls


def worker_depths(build: Build, frames: dict[str, int], calls: dict[str, set[str]]) -> list[int]:
    @functools.cache
    def depth(name: str) -> int:
        if name in frames:
            return frames[name] + max(map(depth, calls.get(name, ())), default=0)
        kernel = _KERNEL_AROUND.get(name, name.removeprefix("saltpan_"))
        if kernel in KERNELS:
            return _kernel_depth(build.target, kernel, TINY in build.flags)
        if name in _stated_depths(build.target):
            return _stated_depths(build.target)[name]
        return HELPER_FRAME if name.startswith("__") else FOREIGN_FRAME.get(name, 0)

    known = frames | _stated_depths(build.target)
    assert all(f"saltpan_{worker}" in known for worker in workers()), build
    return [depth(f"saltpan_{worker}") for worker in workers()]
