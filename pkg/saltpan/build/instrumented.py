"""Builds of a host library that a tool watches. csrc/host has the functions that they call."""

from dataclasses import replace

from saltpan.arch.family import Part
from saltpan.arch.toolchain import Toolchain, is_clang
from saltpan.binary.program import Program
from saltpan.build.program import shared_library
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation

# Undefined behaviour that compilers exploit, or on which chips differ. The rest is left out:
# GCC and clang define a left shift of any value, and a null pointer with a length of 0 is harmless.
_UNDEFINED = (
    "bounds,alignment,null,signed-integer-overflow,shift-exponent,integer-divide-by-zero,"
    "bool,builtin"
)
# Nothing can go on after these.
_FATAL = "unreachable,return"
_SIZES = ("1", "2", "4", "8", "16", "N")
_WRAPPED = (
    *(f"__asan_{access}{size}_noabort" for access in ("load", "store") for size in _SIZES),
    *(prefix + name for prefix in ("", "__asan_") for name in ("memcpy", "memmove", "memset")),
    "memcmp",
)
SANITIZE = "-fsanitize=address,undefined"


def _calling_out(toolchain: Toolchain) -> list[str]:
    """Flags that make each access a call of the runner."""
    option = "asan-instrumentation-with-call-threshold=0"
    flags = ["-mllvm", f"-{option}"] if is_clang(toolchain.compiler) else [f"--param={option}"]
    # The linker cannot wrap a call that link-time optimisation has yet to make.
    flags.append("-fno-lto")
    # The code must be the same as without a sanitizer.
    flags += ["-U__SANITIZE_ADDRESS__", "-U_FORTIFY_SOURCE"]
    return [*flags, "-Wl,-z,undefs," + ",".join(f"--wrap={name}" for name in _WRAPPED)]


def at_level(
    part: Part, profile: str, code: Implementation, operation: Operation, level: str, *flags: str
) -> Program:
    """The library at another level. The ordinary build has already shown any warnings."""
    code = replace(code, flags=(*code.flags, "-w", "-fno-sanitize=all", *flags))
    return shared_library(part.adjusted(None, level), profile, code, operation)


def sanitized(
    part: Part, profile: str, code: Implementation, operation: Operation, level: str
) -> Program:
    """The library under the sanitizers, which go on after a fault."""
    flags = [
        f"-fsanitize=address,{_UNDEFINED},{_FATAL}",
        f"-fsanitize-recover=address,{_UNDEFINED}",
    ]
    flags += ["-fno-common", "-fasynchronous-unwind-tables", *_calling_out(part.toolchain)]
    return at_level(part, profile, code, operation, level, *flags)


def with_accesses_shown(
    part: Part, profile: str, code: Implementation, operation: Operation
) -> Program:
    """An unoptimised library that tells the runner of each access, and that valgrind can run."""
    flags = ["-fsanitize=kernel-address", *_calling_out(part.toolchain)]
    if is_clang(part.toolchain.compiler):
        flags += ["-mllvm", "-asan-stack=0", "-mllvm", "-asan-globals=0"]
    return at_level(part, profile, code, operation, "0", *flags)


def with_frames_shown(
    part: Part, profile: str, code: Implementation, operation: Operation
) -> Program:
    """An unoptimised library that tells the runner of each new frame."""
    flags = ("-finstrument-functions", "-fno-omit-frame-pointer")
    return at_level(part, profile, code, operation, "0", *flags)
