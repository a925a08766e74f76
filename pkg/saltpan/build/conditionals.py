"""Finds which parts of a user's files the preprocessor keeps, to compare one target with another.

The preprocessed text would not do, since the system's macros, such as NULL, differ everywhere.
"""

import bisect
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path

from saltpan._sources import FIRMWARE, RUNTIME
from saltpan._text import from_tool
from saltpan.arch.toolchain import Toolchain
from saltpan.build import flags as flag_list
from saltpan.build.objects import _flags
from saltpan.model.implementation import CXX_SUFFIXES, Implementation

_LINE_MARKER = re.compile(r'# (\d+) "((?:[^"\\]|\\.)*)"((?: \d)*)')
_CONDITIONAL = re.compile(r"\s*#\s*(?:if|el|endif)")
_DEFINITION = re.compile(r"#define (\w+) (.*)")
_STANDARD_INPUT = "<stdin>"


def kept_parts(toolchain: Toolchain, code: Implementation) -> list[set[Hashable]] | None:
    """Returns a value that two toolchains share only if they compile the same code.

    It is None where that cannot be shown: for an image, assembly, objects, or files that do not
    preprocess.
    """
    if code.elf or any(source.suffix not in (".c", *CXX_SUFFIXES) for source in code.sources):
        return None
    calls = "\n".join(binding.body for binding in code.bindings)
    includes = "".join(f'#include "{header}"\n' for header in code.headers)
    units = [(str(path), "", path.suffix in CXX_SUFFIXES) for path in code.sources]
    units.append(("-", f"{includes}{code.prelude}\n{calls}\n", code.cxx))
    system = [str(RUNTIME), str(FIRMWARE)]
    own = flag_list.values(code.flags, "-isystem|-idirafter")
    parts = []
    for name, text, cxx in units:
        command = [*toolchain.command, *toolchain.header_flags(), *_flags(toolchain, "", code, cxx)]
        command += ["-E", "-dD", "-xc++" if cxx else "-xc", name]
        done = subprocess.run(command, input=os.fsencode(text), capture_output=True)
        if done.returncode:
            return None
        lines, predefined = _kept_lines(from_tool(done.stdout), tuple(system), tuple(own))
        try:
            parts.append(set(_parts(lines, predefined, text)))
        except OSError:
            return None
    return parts


def _is_in(name: str, folders: tuple[str, ...]) -> bool:
    return os.path.normcase(name).startswith(tuple(map(os.path.normcase, folders)))


def _kept_lines(
    output: str, system: tuple[str, ...], own: tuple[str, ...]
) -> tuple[dict[str, set[int]], dict[str, str]]:
    """Returns the numbers of the lines that each of the user's files gave, and the built-in macros.

    Files in the folders `system` are not the user's, and those in `own` are.
    """
    kept: dict[str, set[int]] = defaultdict(set)
    predefined, others, name, number = {}, set(), "", 0
    for line in output.split("\n"):
        if marker := _LINE_MARKER.fullmatch(line):
            number, name = int(marker[1]), re.sub(r"\\(.)", r"\1", marker[2])
            # The flags 1 and 3 say that a system header starts.
            is_system = {"1", "3"} <= set(marker[3].split()) and not _is_in(name, own)
            if is_system or _is_in(name, system):
                others.add(name)
            continue
        if name.startswith("<") and name != _STANDARD_INPUT:
            if definition := _DEFINITION.match(line):
                predefined[definition[1]] = definition[2]
        elif line.strip() and name not in others:
            kept[name].add(number)
        number += 1
    return kept, predefined


def _parts(
    kept: dict[str, set[int]], predefined: dict[str, str], standard_input: str
) -> Iterator[Hashable]:
    """Yields each stretch between two conditionals that is kept, and each built-in that it uses."""
    for name, numbers in kept.items():
        text = standard_input if name == _STANDARD_INPUT else from_tool(Path(name).read_bytes())
        lines = text.split("\n")
        cuts = [0, *(at for at, line in enumerate(lines, 1) if _CONDITIONAL.match(line))]
        for stretch in {bisect.bisect(cuts, number) for number in numbers}:
            yield name, stretch
            stop = cuts[stretch] - 1 if stretch < len(cuts) else None
            words = re.findall(r"\b__\w+", "\n".join(lines[cuts[stretch - 1] : stop]))
            yield from ((word, predefined[word]) for word in words if word in predefined)
