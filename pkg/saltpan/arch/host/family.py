"""The host. Its code is linked into a shared library, so its one part has no chip."""

import platform

from saltpan._sources import RUNTIME
from saltpan._tools import HOST_CC, ZIG_CC, Requirement, on_linux
from saltpan.arch.family import Family, Part
from saltpan.arch.toolchain import Toolchain


class HostToolchain(Toolchain):
    abi = None
    default_compiler = HOST_CC
    zig = ZIG_CC
    default_level = "2"
    clang_flags = gcc_flags = ("-fPIC",)
    bare_metal = False
    has_libc = True

    @property
    def requires(self) -> tuple[Requirement, ...]:
        cause = "building for the host needs Linux, since saltpan links and reads only ELF files"
        return on_linux(cause, *super().requires)

    def header_flags(self) -> tuple[str, ...]:
        # Zig would first have to build its C++ library, which takes minutes.
        return ("-idirafter", str(RUNTIME / "c++")) if self.compiler == ZIG_CC else ()

    def _compiles(self, *flags: str) -> bool:
        # zig cc has every level, and would write its listing to a file named "-".
        return self.compiler == ZIG_CC or super()._compiles(*flags)

    def targets_family(self) -> bool:
        if self.compiler == ZIG_CC:
            return True
        own = HOST_CC.ask("-dumpmachine") or platform.machine()
        machine = self.machine()
        return machine.split("-")[0] == own.split("-")[0] and not machine.endswith("elf")


class Host(Family):
    toolchain = HostToolchain
    why_no_image = "its checks instrument the code as they compile it"

    def parts(self) -> list[Part]:
        return [Part(self, "host", "this computer", ("cffi",))]


HOST = Host()
