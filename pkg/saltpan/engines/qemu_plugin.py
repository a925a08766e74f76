"""Builds the plugin in csrc/qemu, for the interface that a QEMU has, if it has one.

QEMU is under the GPL, so the plugin is built on first use and never shipped.
"""

import functools
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from saltpan._cache import cached
from saltpan._sources import QEMU, SIM, source_files
from saltpan._tools import HOST_CC, Tool, run_compiler, warning_flags
from saltpan.engines.base import DONE
from saltpan.engines.child import Child, ChildEnded, ChildSilent


@dataclass(frozen=True)
class Plugin:
    # None if this QEMU cannot load it. `refusal` then says why.
    path: Path | None
    refusal: str | None = None


def option(plugin: Path, *settings: str) -> list[str]:
    words = (word.replace(",", ",,") for word in (f"file={plugin}", *settings))
    return ["-plugin", ",".join(words)]


def _build(interface: int) -> Path:
    command = [*HOST_CC.command, "-O2", "-shared", "-fPIC", "-fno-plt", *warning_flags()]
    command += [f"-DPLUGIN_VERSION={interface}", "-o", "plugin.so"]
    command += map(str, sorted(QEMU.glob("*.c")))
    content: list[str | Path] = [
        *command,
        str(HOST_CC.version()),
    ]
    content += [*source_files(QEMU, SIM / "tables"), SIM / "extensions.h"]
    return cached("plugin.so", content, lambda folder: run_compiler(command, folder))


def _load_error(program: str, plugin: Path) -> str | None:
    """Returns QEMU's message if it cannot load the plugin. No guest program is run."""
    child = Child("it", [program, *option(plugin, "probe=1"), plugin])
    try:
        answer = child.read_line()
    except (ChildEnded, ChildSilent) as error:
        return str(error).replace(f" {plugin}", "")
    finally:
        child.close()
    return None if answer == DONE else f"it printed {answer.decode(errors='replace').strip()!r}"


@functools.cache
def _find(program: str, name: str, version: str) -> Plugin:
    # QEMU 9.0 refuses interface 1, and 11.1 all before 7. What we use changed only in 7.
    major = re.search(r"version (\d+)", version)
    for interface in (2, 7) if major and int(major[1]) >= 9 else (1,):
        plugin = _build(interface)
        if not (error := _load_error(program, plugin)):
            return Plugin(plugin)
        if "unknown option" in error:
            cause = f"{name} was built without plugins"
            break
    else:
        cause = f"{name} does not load saltpan's plugin: {error}"
    cure = (
        f"Put a {name} from 7.2 to 11.1 that has plugins first on PATH: Debian 12's, or one built"
        f" with ./configure --enable-plugins --target-list={name.removeprefix('qemu-')}-linux-user"
    )
    return Plugin(None, f"{cause}.\n{cure}")


def plugin_for(qemu: Tool) -> Plugin:
    return _find(shutil.which(qemu.name) or qemu.name, qemu.name, qemu.version() or "")
