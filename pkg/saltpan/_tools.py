"""The outside programs that saltpan runs: finding them, and naming the missing ones."""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from saltpan import _shell
from saltpan._errors import BuildError, MissingTool
from saltpan._sources import digest

# Windows starts no command of more than 32,767 characters, which some 200 objects reach.
_LONGEST_COMMAND = 30_000
_ARGUMENTS = "arguments.rsp"


class Requirement(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def install(self) -> str:
        """The command that installs it."""

    def version(self) -> str | None:
        """One line that identifies what is installed, or None if nothing is."""


@dataclass(frozen=True)
class Tool:
    name: str
    install: str

    @property
    def command(self) -> tuple[str, ...]:
        """The words that start it."""
        return (self.name,)

    def path(self) -> str | None:
        """The program's file, if it is installed."""
        return shutil.which(self.command[0])

    def ask(self, *arguments: str, text: str = "") -> str | None:
        """Returns what it prints with `text` as its input, or None if it is missing or fails."""
        path = self.path()
        return output_of((path, *self.command[1:], *arguments), text) if path else None

    def version(self) -> str | None:
        output = self.ask("--version")
        return output.strip().partition("\n")[0] if output is not None else None


@dataclass(frozen=True)
class Zig(Tool):
    """One of the LLVM tools within the program of the ziglang package."""

    arguments: tuple[str, ...] = ()

    @property
    def command(self) -> tuple[str, ...]:
        return (str(_ZIG), *self.arguments)

    def path(self) -> str | None:
        return super().path() if _ZIGLANG else None

    def version(self) -> str | None:
        path, llvm = self.path(), super().version()
        release = path and llvm and output_of((path, "version"))
        return f"{llvm} (ziglang {release.strip()})" if release else None


@dataclass(frozen=True)
class Header:
    """A library's development files, as far as a compiler can see them."""

    name: str
    install: str
    compiler: Tool
    header: str

    def version(self) -> str | None:
        found = self.compiler.ask("-E", "-xc", "-", text=f"#include <{self.header}>\n")
        return f"{self.name}, with digest {digest([found])[:8]}" if found else None


@dataclass(frozen=True)
class Unsupported:
    """Stands for requirements that nothing installed on this system could meet."""

    cause: str
    name: str = "Linux"
    install: str = ""

    def version(self) -> None:
        return None


def on_linux(cause: str, *requirements: Requirement) -> tuple[Requirement, ...]:
    """The requirements, or on any other system one that gives the cause of its not being met."""
    return requirements if sys.platform == "linux" else (Unsupported(cause),)


def apt(packages: str) -> str:
    command = f"sudo apt-get install {packages}"
    debian = os.path.exists("/etc/debian_version")
    return command if debian else f"your system's equivalent of Debian's `{command}`"


@functools.cache
def output_of(command: tuple[str, ...], text: str = "") -> str | None:
    """Returns what the command prints with `text` as its input, or None if it fails."""
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def package_folder(name: str) -> Path | None:
    """Where a Python package is installed. It is not imported."""
    found = importlib.util.find_spec(name)
    return Path(found.origin).absolute().parent if found and found.origin else None


EXTRA = 'pip install "saltpan[toolchain]"'
_ZIGLANG = package_folder("ziglang")
_ZIG = Path(_ZIGLANG or "", "zig.exe" if os.name == "nt" else "zig")
# Plain clang, which has to be told where its own headers are.
ZIG_CLANG = Zig("zig clang", EXTRA, ("clang", f"-resource-dir={_ZIG.with_name('lib')}"))
ZIG_LLD = Zig("zig ld.lld", EXTRA, ("ld.lld",))
# This one has the host's C library. The flags undo its defaults: this very CPU's extensions, no
# assertions when optimising, and run-time checks when not.
_AS_OTHERS = ("-mcpu=baseline", "-UNDEBUG", "-fno-sanitize=undefined", "-fno-stack-protector")
ZIG_CC = Zig("zig cc", EXTRA, ("cc", *_AS_OTHERS))


def or_extra(install: str) -> str:
    """How to install a tool for which ziglang can stand in."""
    return f"{install} (or, with no root: {EXTRA})"


def system_or_zig(tool: Tool, zig: Zig) -> Tool:
    """The system's tool, unless it does not run and ziglang is installed."""
    return zig if zig.path() and not tool.version() else tool


HOST_CC = system_or_zig(Tool("cc", or_extra(apt("gcc libc6-dev"))), ZIG_CC)


def describe_missing(requirements: Iterable[Requirement]) -> str | None:
    """A sentence for each requirement that is not installed, or None if all are."""
    missing = [item for item in dict.fromkeys(requirements) if item.version() is None]
    if causes := [item.cause for item in missing if isinstance(item, Unsupported)]:
        return causes[0]
    sentences = [f"{item.name} is missing; install it with: {item.install}" for item in missing]
    return "\n".join(sentences) or None


def require(requirements: Iterable[Requirement]) -> None:
    if message := describe_missing(requirements):
        raise MissingTool(message)


def warning_flags() -> list[str]:
    return ["-Wall", "-Wextra", *(["-Werror"] if os.environ.get("SALTPAN_WERROR") else [])]


def _shortened(words: list[str], folder: Path) -> list[str]:
    """Moves the arguments of a long command to a file. The words before any option stay."""
    if sum(len(word) + 3 for word in words) <= _LONGEST_COMMAND:
        return words
    first = next(at for at, word in enumerate(words) if word.startswith("-"))
    escaped = (word.replace("\\", "\\\\").replace('"', '\\"') for word in words[first:])
    (folder / _ARGUMENTS).write_bytes(os.fsencode("".join(f'"{word}"\n' for word in escaped)))
    return [*words[:first], f"@{_ARGUMENTS}"]


def run_compiler(command: Sequence[str | Path], folder: Path, output: str | None = None) -> str:
    """Returns the warnings that it printed. Raises BuildError.

    With `output`, whatever it prints on standard output is saved in that file of the folder.
    """
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            _shortened(words, folder),
            cwd=folder,
            # In English, since the linker's figures are read from its message.
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        raise BuildError(f"cannot run {words[0]}: {error}") from None
    if done.returncode != 0:
        message = (done.stdout + done.stderr).strip() or f"exit status {done.returncode}"
        raise BuildError(f"{message}\nThe command was: {_shell.join(words)}")
    if output and done.stdout:
        (folder / output).write_text(done.stdout, encoding="utf-8")
    return done.stderr
