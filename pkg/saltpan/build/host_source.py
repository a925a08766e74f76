"""The C of the CFFI module that is built at install time. setup.py imports this."""

from collections.abc import Collection, Iterable

from saltpan._sources import FIRMWARE, LIB, digest, source_files
from saltpan.build.adapter import includes, stub
from saltpan.model.implementation import LIBRARY
from saltpan.model.operation import Operation

_COMPILER = """
#if defined(__clang__)
#define SALTPAN_BUILT_BY "clang version " __clang_version__
#elif defined(__GNUC__)
#define SALTPAN_BUILT_BY "gcc " __VERSION__
#else
#define SALTPAN_BUILT_BY "MSVC " _CRT_STRINGIZE(_MSC_FULL_VER)
#endif
"""


def function_name(operation: Operation) -> str:
    return f"saltpan_call_{operation.name}" + "_in_pieces" * operation.streamed


def library_digest() -> str:
    return digest([includes(LIBRARY), FIRMWARE / "saltpan_harness.h", *source_files(LIB)])


def stamps(operations: Iterable[Operation]) -> list[str]:
    """Returns a digest of each operation's adapter and the library's sources.

    They are compiled into the module, which is then used only for what it was built from.
    """
    sources = library_digest()
    return [digest([sources, stub(LIBRARY, each, function_name(each))]) for each in operations]


def declarations(operations: Iterable[Operation]) -> str:
    calls = (f"void {function_name(each)}(uint8_t *mailbox);\n" for each in operations)
    return "".join(calls) + "const char *saltpan_stamps(void);\n"


def definitions(operations: Collection[Operation]) -> str:
    adapters = "".join(stub(LIBRARY, each, function_name(each)) for each in operations)
    # The first line has the digests, and the second the compiler's name.
    listed = " ".join([library_digest(), *stamps(operations)])
    function = (
        f'const char *saltpan_stamps(void)\n{{\n    return "{listed}\\n" SALTPAN_BUILT_BY;\n}}\n'
    )
    return f"{includes(LIBRARY)}{adapters}{_COMPILER}{function}"
