"""Compiles each source, and the adapter, into an object in the cache."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from saltpan._cache import tracked
from saltpan._errors import BuildError
from saltpan._sources import FIRMWARE, LIB, RUNTIME
from saltpan._tools import ZIG_CC, run_compiler, warning_flags
from saltpan.arch.parts import PROFILES
from saltpan.arch.toolchain import Toolchain, is_clang
from saltpan.build import dependencies, prebuilt
from saltpan.build import flags as flag_list
from saltpan.build.adapter import Adapter
from saltpan.build.flags import host_flags
from saltpan.model.implementation import CXX_SUFFIXES, LIBRARY, Implementation

# The linker script knows it by this name.
ADAPTER_OBJECT = "saltpan-adapter.o"
# The file beside a user's adapter object that holds what the compiler said.
MESSAGES = "messages.txt"

_ASSEMBLY = (".S", ".s", ".sx")
_SECTIONS = ("-ffunction-sections", "-fdata-sections")
_CXX = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
_FOR_THE_PREPROCESSOR = re.compile(r"-([DUI]|iquote).")
_LTO = re.compile(r"(-f|--)lto\b")
_C89 = re.compile(r"-ansi|-std=(c|gnu)(89|90)")
STANDARD_HEADERS = (
    *("stddef.h", "stdint.h", "stdarg.h", "stdbool.h", "features.h", "math.h", "signal.h"),
    *(path.name for path in (RUNTIME / "include").glob("*.h")),
)


def identity(toolchain: Toolchain) -> list[str]:
    """The tools' part of a cache key. It has the compiler's size and date, in case of a wrapper."""
    status = os.stat(toolchain.compiler.path() or os.devnull)
    versions = (str(item.version()) for item in toolchain.requires)
    return [f"{status.st_size} {status.st_mtime_ns}", *versions, *dependencies.environment()]


def _common_flags(toolchain: Toolchain) -> list[str]:
    return ["-gdwarf-4", *toolchain.header_flags()]


def _compile(
    toolchain: Toolchain,
    flags: Sequence[str],
    source: Path,
    product: str,
    text: str | None = None,
    all_ours: bool = False,
    keep_messages: bool = False,
) -> Path:
    """With `text`, the source is written in the build's own folder.

    `all_ours` says that nothing of a user's goes in, so that the assembler opens no file.
    """
    clang = is_clang(toolchain.compiler)
    command = [*toolchain.command, *_common_flags(toolchain), *flags, str(source)]
    if clang:
        command.append("-Qunused-arguments")
    tools = identity(toolchain)

    def run(folder: Path, *options: str) -> list[str]:
        """Returns the files that the preprocessor read."""
        if text is not None:
            (folder / source).write_text(text, encoding="utf-8")
        said = run_compiler([*command, *options, "-MD", "-MF", "read.d"], folder)
        if keep_messages and "-c" in options:
            (folder / MESSAGES).write_text(said, encoding="utf-8")
        if source.suffix == ".s" and not (folder / "read.d").exists():
            return [str(source)]
        return [str(source), *dependencies.listed(folder / "read.d")]

    def preprocess(folder: Path) -> tuple[bytes, list[str]]:
        read, output = run(folder, "-E", "-o", "preprocessed"), folder / "preprocessed"
        # Nothing is written for plain assembly.
        code = (output if output.exists() else source).read_bytes()
        output.unlink(missing_ok=True)
        return code, read

    def make(folder: Path) -> set[str]:
        # With -flto, the assembler sees the code only at the link, so it cannot list its files.
        if not clang and not any(map(_LTO.match, flag_list.words(flags))):
            read = run(folder, "-c", "-o", product, "-Wa,--MD,assembled.d")
            # That list also has the compiler's temporary file, which is gone.
            read += filter(os.path.exists, dependencies.listed(folder / "assembled.d"))
            return dependencies.of_compilation(read, flags)
        inputs = dependencies.of_compilation(run(folder, "-c", "-o", product), flags)
        if not all_ours:
            code, _ = preprocess(folder)
            assembly = code if source.suffix in _ASSEMBLY else dependencies.inline_assembly(code)
            inputs |= dependencies.of_assembly(assembly, flags)
        return inputs

    def make_or_reuse(folder: Path) -> set[str]:
        """Caches by the preprocessed text, which most defines and search paths do not change."""
        code, read = preprocess(folder)
        reads_more = not all_ours and dependencies.reads_files(dependencies.inline_assembly(code))
        if reads_more or any(map(os.path.isfile, flag_list.files(flags))):
            return make(folder)
        # GCC names the folder that it runs in.
        key = code.decode(errors="surrogateescape").replace(folder.name, "")
        others = (word for word in command if not _FOR_THE_PREPROCESSOR.match(word))
        shutil.copyfile(tracked(product, [key, *others, *tools], make), folder / product)
        return dependencies.of_compilation(read, flags)

    recipe = [*command, text or "", *tools]
    if keep_messages:
        recipe.append(MESSAGES)
    return tracked(product, recipe, make_or_reuse if source in LIBRARY.sources else make)


def _level(toolchain: Toolchain) -> str:
    return f"-O{toolchain.level or toolchain.default_level}"


def _search_flag(code: Implementation, folder: Path) -> str:
    """The flag that searches a folder: -iquote if it is implied and would hide a system header."""
    implied = any(path and path.parent == folder for path in (code.manifest, *code.sources))
    hides = implied and any(os.path.exists(f"{folder}/{name}") for name in STANDARD_HEADERS)
    return f"-iquote{folder}" if hides else f"-I{folder}"


def _flags(toolchain: Toolchain, profile: str, code: Implementation, cxx: bool) -> list[str]:
    flags = [_level(toolchain), *(_search_flag(code, folder) for folder in code.include_folders)]
    if code.ours:
        flags += [*PROFILES[profile], f"-I{LIB}", *warning_flags()]
        if not cxx:
            flags.append("-std=c99")
        if toolchain.bare_metal:
            flags.append("-ffreestanding")
    else:
        flags += _SECTIONS
    if cxx:
        flags += _CXX
        # Old GCCs default to C++98, where Arduino asks for C++11.
        if "199711L" in toolchain.ask("-E", "-P", "-xc++", "-", text="__cplusplus"):
            flags.append("-std=gnu++11")
    if not toolchain.bare_metal:
        flags += host_flags()
    # A manifest has one list of flags for C and C++, so -std goes only to its own language.
    flags += (f for f in code.flags if not re.match("--?std=", f) or ("++" in f) == cxx)
    if toolchain.level:
        flags.append(_level(toolchain))
    if toolchain.compiler == ZIG_CC:
        # It would round the level to one of Zig's own.
        flags += ["-Xclang", [flag for flag in flags if flag.startswith("-O")][-1]]
    return flags


def reported_flags(toolchain: Toolchain, profile: str, code: Implementation) -> list[str]:
    """The flags of a C source as reports give them: no search paths, warnings or repeats."""
    environment = (flag for flag in toolchain.header_flags() if flag.startswith("-f"))
    flags = (*toolchain.flags, *environment, *_flags(toolchain, profile, code, cxx=False))
    kept = [flag for flag in flags if not re.match("-I|-iquote|-W[^,]*$", flag)]
    return [flag for at, flag in enumerate(kept) if flag[0] != "-" or flag not in kept[at + 1 :]]


def lto_flags(toolchain: Toolchain, profile: str, code: Implementation) -> list[str]:
    """The flags for a link that generates the code: those with which it was compiled."""
    flags = [*_common_flags(toolchain), *_flags(toolchain, profile, code, cxx=False)]
    if not is_clang(toolchain.compiler):
        flags += _assembler_folders(
            [*(path.parent for path in code.sources), *code.include_folders]
        )
    return flag_list.without_linker_options(flags)


def _assembler_folders(folders: Sequence[Path]) -> list[str]:
    """For .include and .incbin, which are the assembler's own."""
    return [word for folder in dict.fromkeys(folders) for word in ("-Xassembler", f"-I{folder}")]


def source_object(toolchain: Toolchain, profile: str, code: Implementation, source: Path) -> Path:
    if source.suffix in prebuilt.PREBUILT:
        return _copy(toolchain, source)
    if source.suffix in _ASSEMBLY:
        toolchain = toolchain.base
    flags = _flags(toolchain, profile, code, source.suffix in CXX_SUFFIXES)
    if source.suffix in _ASSEMBLY or not (code.ours or source in LIBRARY.sources):
        flags += _assembler_folders([source.parent, *code.include_folders])
    if source.suffix in _ASSEMBLY:
        # GCC may assemble for clang, and knows no -flto=thin.
        flags = [flag for flag in flags if not _LTO.match(flag)]
    if source.suffix in _ASSEMBLY and not toolchain.bare_metal:
        flags.append("-Wa,--noexecstack")
    return _compile(
        toolchain, flags, source.absolute(), _product(source, ".o"), all_ours=code == LIBRARY
    )


def _product(source: Path, suffix: str) -> str:
    """The object's file name. It resembles the source's, since the linker's messages show it."""
    return re.sub(r"\W", "_", source.stem, flags=re.ASCII)[:60] + suffix


def _copy(toolchain: Toolchain, source: Path) -> Path:
    product = _product(source, source.suffix)

    def make(folder: Path) -> list[str]:
        (folder / product).write_bytes(prebuilt.checked(source, toolchain.abi))
        return [str(source)]

    return tracked(product, [str(source), str(toolchain.abi)], make)


def _user_adapter_flags(toolchain: Toolchain, code: Implementation, cxx: bool) -> list[str]:
    """What the adapter for a user's code needs, whatever the manifest's flags say."""
    clang = is_clang(toolchain.compiler)
    # A function in a header is code under test, and would go unmeasured within the harness.
    flags = ["-fno-inline", *_SECTIONS, "-mno-outline" if clang else "-fno-ipa-icf"]
    if toolchain.bare_metal:
        flags += ["-include", str(FIRMWARE / "saltpan_harness_apart.h")]
    flags += [*toolchain.adapter_flags(), "-fvisibility=default", "-Wno-error"]
    if not cxx:
        if any(_C89.fullmatch(flag) for flag in code.flags):
            flags.append("-std=gnu99")
        # Without a prototype, a length could be passed in the wrong width.
        flags.append("-Werror=implicit-function-declaration")
    return flags


def adapter_object(toolchain: Toolchain, profile: str, code: Implementation, glue: Adapter) -> Path:
    flags = [f"-idirafter{FIRMWARE}", *_flags(toolchain, profile, code, glue.cxx)]
    # With link-time optimisation, code could be inlined into the harness and go unmeasured.
    flags += ["-fno-lto", "-fno-optimize-sibling-calls"]
    if toolchain.bare_metal:
        flags.append("-DSALTPAN_FIRMWARE")
    if not code.ours:
        flags += _user_adapter_flags(toolchain, code, glue.cxx)
    elif toolchain.abi and toolchain.abi.big_endian:
        flags += ["-include", str(FIRMWARE / "saltpan_harness_limbs.h")]
    source = Path("adapter.cpp" if glue.cxx else "adapter.c")
    path = _compile(
        toolchain,
        flags,
        source,
        ADAPTER_OBJECT,
        glue.source,
        all_ours=code == LIBRARY,
        keep_messages=not code.ours,
    )
    if prebuilt.is_intermediate(path):
        raise BuildError(
            "the flags keep the adapter from becoming machine code, so your code could be merged"
            " into it and go unchecked: ask for link-time optimisation with -flto alone"
        )
    return path


def assembled(toolchain: Toolchain, text: str) -> Path:
    """The object for assembly that we wrote."""
    return _compile(toolchain.base, [], Path("symbols.S"), "symbols.o", text, all_ours=True)


def support_objects(toolchain: Toolchain, defines: Sequence[str] = ()) -> list[Path]:
    """A chip's start-up code, which alone gets `defines`, and its runtime."""
    flags = ["-Os", "-std=gnu11", "-fno-builtin", *_SECTIONS, *warning_flags()]
    return [
        _compile(
            toolchain.base,
            [*flags, *defines] if source == toolchain.start_up else flags,
            source,
            _product(source, ".o"),
            all_ours=True,
        )
        for source in toolchain.runtime_sources()
    ]
