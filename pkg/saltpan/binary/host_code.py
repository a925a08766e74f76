"""The code of a host library: where an instruction came from, how it reads, and its opposite."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from saltpan._tools import Tool, apt, output_of
from saltpan.model.finding import Place, SourceLine

ADDR2LINE = Tool("addr2line", apt("binutils"))
_LINES_AROUND = 4


def code_ranges(path: Path) -> list[range]:
    with path.open("rb") as file:
        segments = ELFFile(file).iter_segments("PT_LOAD")
        executable = (each for each in segments if each["p_flags"] & P_FLAGS.PF_X)
        return [range(each["p_vaddr"], each["p_vaddr"] + each["p_memsz"]) for each in executable]


def places(path: Path, stack: Sequence[int]) -> tuple[Place, ...]:
    """The functions and lines of a call stack, innermost first, with those that were inlined."""
    command = (ADDR2LINE.name, "--functions", "--inlines", "--demangle", "--exe", str(path))
    lines = (output_of(command, "".join(f"{at:#x}\n" for at in stack)) or "").splitlines()
    found = []
    for function, where in zip(lines[::2], lines[1::2], strict=False):
        name = re.sub(r"\(anonymous namespace\)::|\(.*|\..*", "", function)
        parts = re.match(r"([^?].*):([1-9]\d*)", where)
        line = SourceLine.of(parts[1], int(parts[2])) if parts else None
        found.append(Place(None, None if name == "??" else name, line))
    return tuple(found)


def disassembly(path: Path, address: int) -> str | None:
    """The instructions around that one, which is marked. None without objdump."""
    listing = output_of(("objdump", "--disassemble", "--no-show-raw-insn", str(path))) or ""
    rows = re.findall(r"(?m)^ *([0-9a-f]+):\t(.*)$", listing)
    for index, (at, _) in enumerate(rows):
        if int(at, 16) == address:
            near = rows[max(0, index - _LINES_AROUND) : index + _LINES_AROUND // 2 + 1]
            return "\n".join(
                f"{'>' if each == at else ' '} {each}  {' '.join(text.split())}"
                for each, text in near
            )
    return None


def _condition_bit(machine: str, code: bytes) -> int | None:
    """The bit of a conditional branch that turns its condition round, from its first byte."""
    if machine in ("EM_X86_64", "EM_386"):
        if code[0] >> 4 == 0x7:
            return 0
        return 8 if code[0] == 0x0F and code[1] >> 4 == 0x8 else None
    if machine == "EM_AARCH64":
        if code[3] == 0x54:  # B.cond
            return 0
        return 24 if code[3] & 0x7C == 0x34 else None  # CBZ, CBNZ, TBZ and TBNZ
    return None


def inverting_bit(path: Path, address: int) -> int | None:
    """The bit that turns that branch round, counted from its first byte, if its form is known."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        file.seek(next(elf.address_offsets(address)))
        return _condition_bit(elf["e_machine"], file.read(4))


def with_branches_inverted(path: Path, addresses: Iterable[int]) -> bytes | None:
    """A copy of the file in which those branches go the other way, if their forms are known."""
    data = bytearray(path.read_bytes())
    with path.open("rb") as file:
        elf = ELFFile(file)
        for offset in [next(elf.address_offsets(address)) for address in addresses]:
            if (bit := _condition_bit(elf["e_machine"], bytes(data[offset : offset + 4]))) is None:
                return None
            data[offset + bit // 8] ^= 1 << bit % 8
    return bytes(data)
