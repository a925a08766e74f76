"""From an address to the name of a function, by a program's symbols."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from saltpan._text import printable
from saltpan._tools import output_of

# Mapping symbols, local labels, and the marks of the linker script and of our kernels.
_NO_NAME = re.compile(r"\$|\.L|L0\x01|saltpan_asm_|saltpan_[a-z]+_(start|end)$|__do_|$")


@dataclass(frozen=True)
class Label:
    """A symbol among the code that is not known to be data."""

    name: str
    address: int
    size: int
    typed: bool
    local: bool


def _rank(label: Label) -> tuple[int, bool, bool, bool, int]:
    """Prefers the highest address, and among aliases, the name that compilers call."""
    standard = label.name.startswith(("__aeabi_", "__mspabi_"))
    return label.address, standard, label.typed, not label.local, -len(label.name)


def label_at(labels: Iterable[Label], address: int) -> Label | None:
    """Returns the label of the function that holds the address, as well as the symbols tell.

    In assembly a function may have no type or size, and a local label may only mark a loop.
    """
    before = [each for each in labels if each.address <= address and not _NO_NAME.match(each.name)]
    best = max((each for each in before if each.typed or not each.local), key=_rank, default=None)
    end = max((e.address + e.size for e in before if best and e.address == best.address), default=0)
    if not best or best.address < end <= address:
        around = [each for each in before if address < each.address + each.size]
        later = [each for each in before if each.address >= end]
        best = max(around or later, key=_rank, default=None)
    return best


def function_at(labels: Iterable[Label], address: int) -> str | None:
    label = label_at(labels, address)
    return demangled(label.name) if label else None


@functools.lru_cache(maxsize=4096)
def demangled(name: str) -> str:
    """Returns the name in the source: no C++ parameters, and no suffix of a compiler's clone."""
    name = re.sub(r"(\.(constprop|isra|part|cold|lto_priv|llvm)(\.\d+)?)+$", "", printable(name))
    if name.startswith("_Z"):
        for tool in ("c++filt", "avr-c++filt", "arm-none-eabi-c++filt", "llvm-cxxfilt"):
            if plain := output_of((tool, "-p", name)):
                return plain.strip()
    return name
