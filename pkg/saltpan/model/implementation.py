"""The code under test: our library, or what a user's manifest describes for one target."""

from dataclasses import dataclass, replace
from pathlib import Path

from saltpan._sources import ASM, LIB
from saltpan.model.binding import PROMISES, Binding
from saltpan.model.c_call import after_preparing, in_c
from saltpan.model.operation import Operation
from saltpan.model.public import Public

LIBRARY_HEADERS = (
    "saltpan.h",
    "common/all_kernels.h",
    "curve25519/fe25519.h",
    "curve25519/sc25519.h",
    "curve25519/tables.h",
    "weierstrass/tables.h",
)
CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")


@dataclass(frozen=True)
class Watchdog:
    """A function that the code must call at least every so many cycles."""

    function: str
    cycles: int


@dataclass(frozen=True)
class Implementation:
    sources: tuple[Path, ...]
    # Compiled for chips, but not for the host.
    assembly: tuple[Path, ...] = ()
    headers: tuple[str, ...] = LIBRARY_HEADERS
    include_folders: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()
    # The remaining fields describe a user's code. Without a manifest, the catalog's calls and the
    # C API's rules apply.
    manifest: Path | None = None
    name: str = "saltpan"
    prelude: str = ""
    # Whether the headers, the prelude and the bindings are C++.
    cxx: bool = False
    bindings: tuple[Binding, ...] = ()
    watchdog: Watchdog | None = None
    public: tuple[Public, ...] = ()
    # A linked image that holds the functions, in place of `sources`.
    elf: Path | None = None
    # The first of `flags`: those that the image implies for the adapter, such as its part.
    elf_flags: tuple[str, ...] = ()

    @property
    def ours(self) -> bool:
        return self.manifest is None

    def binding(self, operation: Operation) -> Binding:
        if self.ours:
            # What a kernel leaves on the stack is for the operation that calls it to wipe.
            promises = ("overlap",) if operation.kernel else PROMISES
            body = after_preparing(*in_c(operation.call))
            return Binding(
                operation.name,
                body,
                0,
                promises=promises,
                statements=(operation.call,),
                stream=operation.stream,
                streamed=operation.streamed,
            )
        for binding in self.bindings:
            if binding.operation == operation.name:
                return replace(binding, streamed=True) if operation.streamed else binding
        names = ", ".join(binding.operation for binding in self.bindings)
        raise ValueError(f"{self.manifest} has no {operation.name}: its operations are {names}")

    def draws_its_key(self, operation: Operation) -> bool:
        """Whether a key that can be invalid comes from the random source, which has others."""
        keys = [i.name for i in operation.signature.byte_inputs if not i.random_if_omitted]
        return operation.validates and self.binding(operation).random in keys


LIBRARY = Implementation((LIB / "saltpan.c",), (ASM / "saltpan.S",))
