"""The builds that each row of stack_depths.h covers, and what is added to their depths."""

import functools
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace

from stack_usage import TINY, Build, call_graph, worker_depths

from saltpan.arch.parts import PARTS
from saltpan.arch.toolchain import is_clang


@dataclass(frozen=True)
class Stack:
    """What an architecture adds to the frames that the compiler reports, in bytes."""

    # What a call pushes, which clang leaves out of a frame's size.
    return_address: int
    # What an interrupt handler pushes to save every register, as in the cores of csrc/sim.
    context: int
    # What the wipe's loop needs its length to be a multiple of.
    step: int
    # Added for builds that were not measured: other versions of the compilers, and other flags.
    margin: int


@dataclass(frozen=True)
class Family:
    """The builds that share one branch of the header."""

    # For the preprocessor.
    condition: str
    stack: Stack
    # The first is the one that the figures are for.
    builds: tuple[Build, ...]
    # The compiler of those figures, for which there is no margin.
    exact: str | None = None
    # Other builds that the preprocessor cannot tell from that one.
    alike: tuple[Build, ...] = ()
    # Added to the margin at the levels that optimise for speed.
    for_speed: int = 0


def _builds(target: str, *flags: str) -> tuple[Build, ...]:
    return tuple(Build(target, tuple(each.split())) for each in flags)


_PORTABLE = "-DSALTPAN_PORTABLE"
_SMALL = "-DSALTPAN_SMALL"
_GCC = "!defined(__clang__) && __GNUC__ == {}"
_ARMV7_GCC = f"{_GCC.format(12)} && __ARM_ARCH == 7 && defined(__ARM_FEATURE_UNALIGNED)"
_CLANG = "defined(__clang__) && __clang_major__ == 14"
_SMALL_MODEL = "defined(__MSP430__) && __SIZEOF_POINTER__ == 2 && !defined(__MSP430X_LARGE__)"
_AVR = Stack(return_address=3, context=37, step=2, margin=24)
_MSP430 = Stack(return_address=2, context=46, step=2, margin=24)
_ARM = Stack(return_address=0, context=68, step=8, margin=48)
_RISCV = Stack(return_address=0, context=128, step=16, margin=48)
_MIPS = Stack(return_address=0, context=144, step=16, margin=48)
FAMILIES = (
    Family("defined(SALTPAN_ASM_AVR)", _AVR, _builds("avr", ""), _GCC.format(5)),
    Family(
        "defined(__AVR__)",
        _AVR,
        _builds("avr", _PORTABLE, f"{_PORTABLE} -DSALTPAN_SOFTWARE_MULTIPLY"),
        _GCC.format(5),
    ),
    Family("defined(SALTPAN_ASM_MSP430)", _MSP430, _builds("msp430x16", ""), _CLANG),
    Family(
        _SMALL_MODEL,
        _MSP430,
        _builds("msp430x16", _PORTABLE, f"{_PORTABLE} -DSALTPAN_SOFTWARE_MULTIPLY"),
        _CLANG,
    ),
    Family(
        "defined(SALTPAN_ASM_ARMV6M)",
        _ARM,
        _builds("cortex-m0", "", "-mcpu=cortex-m23"),
        f"{_GCC.format(12)} && __ARM_ARCH == 6",
    ),
    Family(
        "defined(SALTPAN_ASM_ARMV7M)",
        _ARM,
        _builds("cortex-m3", ""),
        _ARMV7_GCC,
        alike=_builds("cortex-m3", "-mpure-code"),
    ),
    Family(
        "defined(SALTPAN_ASM_ARMV7EM)",
        _ARM,
        (Build("cortex-m4"), Build("cortex-m33", ("-mfloat-abi=soft", "-mno-unaligned-access"))),
        f"{_ARMV7_GCC} && defined(__ARM_FP) && __ARM_FP == 4",
        alike=_builds("cortex-m4", "-mpure-code", "-mcpu=cortex-m7 -mfpu=fpv5-sp-d16"),
    ),
    Family("defined(__ARM_ARCH_6M__)", _ARM, _builds("cortex-m0", _PORTABLE), _GCC.format(12)),
    Family(
        "defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'",
        _ARM,
        _builds("cortex-m0", *(f"-mcpu=cortex-m{core} {_PORTABLE}" for core in (23, 3, 4))),
    ),
    Family("defined(SALTPAN_ASM_RISCV)", _RISCV, _builds("riscv32", "")),
    Family(
        "defined(__riscv) && __riscv_xlen == 32",
        _RISCV,
        _builds("riscv32", _PORTABLE, "-march=rv32ic"),
        # SHA-512 and Ed25519 need it with ziglang's clang.
        for_speed=16,
    ),
    Family("defined(__mips__) && !defined(__mips64)", _MIPS, _builds("mips", "")),
)
# For any other CPU: more than the deepest of the families, for wider registers and a red zone.
OTHER_MARGIN = 512

# For each preprocessor condition, the -O levels that meet it: GCC's, and then clang's.
LEVELS = {
    "defined(__OPTIMIZE_SIZE__)": ("s", "sz"),
    "defined(__OPTIMIZE__)": ("123g", "123"),
    "1": ("0", "0"),
}


@dataclass(frozen=True)
class Row:
    """One line of depths in the header: the most that any of its builds needs."""

    family: Family
    condition: str
    builds: tuple[Build, ...]
    margin: int

    def measured(self, pool: ProcessPoolExecutor | None = None) -> list[int]:
        """For each worker, the bytes to wipe below the wiping function's return address."""
        stack = self.family.stack
        graph = functools.partial(call_graph, return_address=stack.return_address)
        graphs = pool.map(graph, self.builds) if pool else map(graph, self.builds)
        each = [
            worker_depths(build, *found) for build, found in zip(self.builds, graphs, strict=True)
        ]
        more = stack.context + self.margin - stack.return_address
        return [rounded(max(depths) + more, stack.step) for depths in zip(*each, strict=True)]


def rounded(size: int, step: int) -> int:
    return -(-size // step) * step


def rows(family: Family) -> Iterator[Row]:
    """Yields the family's rows, in the order in which the preprocessor is to try them."""
    usual = list(_usual_rows(family))
    for row in usual:
        condition = "defined(SALTPAN_TINY)" + f" && {row.condition}".removesuffix(" && 1")
        builds = (build for build in row.builds if _SMALL not in build.flags)
        in_tiny = tuple(replace(build, flags=(*build.flags, TINY)) for build in builds)
        yield replace(row, condition=condition, builds=in_tiny)
    yield from usual


def _usual_rows(family: Family) -> Iterator[Row]:
    first = family.builds[0]
    uses_clang = is_clang(PARTS[first.target].toolchain.compiler)
    if family.exact:
        levels = ("s", "z") if uses_clang else ("s",)
        builds = [Build(first.target, first.flags, level) for level in levels]
        builds += [Build(first.target, (*first.flags, _SMALL)), *family.alike]
        yield Row(family, f"defined(SALTPAN_PLAIN_BUILD) && {family.exact}", tuple(builds), 0)
    for condition, (of_gcc, of_clang) in LEVELS.items():
        choices: list[tuple[str, str | None]] = [(level, "clang") for level in of_clang]
        if not uses_clang:
            choices += [(level, None) for level in of_gcc]
        builds = [
            Build(build.target, (*build.flags, "-DSALTPAN_WATCHDOG=saltpan_feed"), level, cc)
            for build in family.builds
            for level, cc in choices
            # There clang 14 runs out of registers.
            if (build.target, level, cc) != ("avr", "0", "clang") or _PORTABLE not in build.flags
        ]
        more = family.for_speed if "2" in of_clang else 0
        yield Row(family, condition, tuple(builds), family.stack.margin + more)
