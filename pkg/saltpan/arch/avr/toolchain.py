"""avr-gcc or clang, with avr-libc."""

import re

from saltpan._sources import FIRMWARE
from saltpan._tools import Header, Requirement, Tool, apt
from saltpan.arch.toolchain import RUNTIME_HEADERS, Abi, Toolchain, is_clang

# The compiler and simavr. Only Debian's line has been tried.
INSTALLING = (
    ("Debian, Ubuntu", "sudo apt-get install gcc-avr avr-libc libsimavr-dev libelf-dev"),
    (
        "Fedora",
        "sudo dnf install avr-gcc avr-gcc-c++ avr-libc elfutils-libelf-devel gcc git make\n"
        "git clone https://github.com/buserror/simavr\n"
        "sudo make -C simavr/simavr install RELEASE=1 DESTDIR=/usr && sudo ldconfig",
    ),
    ("Arch", "sudo pacman -S avr-gcc avr-libc simavr"),
    (
        "macOS",
        "brew tap osx-cross/avr && brew install avr-gcc simavr\n"
        'export CPATH="$(brew --prefix)/include" LIBRARY_PATH="$(brew --prefix)/lib"',
    ),
    ("Windows", "wsl --install, and within that install saltpan and Ubuntu's packages"),
)


class AvrToolchain(Toolchain):
    abi = Abi("AVR", elf_machine=83)
    default_compiler = Tool("avr-gcc", apt("gcc-avr avr-libc"))
    gcc_machine = "avr"
    clang_flags = ("--target=avr",)
    has_libc = True
    start_up = FIRMWARE / "start_avr.S"
    constants_in_ram = True

    @property
    def requires(self) -> tuple[Requirement, ...]:
        libc = Header("avr-libc", apt("avr-libc"), self.base.compiler, "string.h")
        return (*super().requires, libc)

    def header_flags(self) -> tuple[str, ...]:
        if not is_clang(self.compiler):
            return RUNTIME_HEADERS
        # avr-gcc knows where avr-libc is, and has the macros for it that older clangs lack.
        gcc, flags = self.base, ["-nostdlibinc"]
        included = gcc.ask("-E", "-xc", "-", text="#include <string.h>")
        if libc := re.search(r'"(.*)/string\.h"', included):
            flags.append(f"-idirafter{libc[1]}")
        macros = re.findall(r"#define (__AVR_\w+) (\S+)", gcc.ask("-dM", "-E", "-xc", "-"))
        flags += (f"-D{name}={value}" for name, value in sorted(macros))
        return (*flags, *RUNTIME_HEADERS)

    def adapter_flags(self) -> tuple[str, ...]:
        flags = super().adapter_flags()
        return flags if is_clang(self.compiler) else (*flags, "-mno-call-prologues")
