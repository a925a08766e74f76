"""Makes a program of a user's linked image, by linking only a harness, into memory beside it.

The image is never linked again. The harness gets its functions' addresses as absolute symbols, and
has its own copy of any helper that the compiler calls, so neither can stand in for the other's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from elftools.elf.elffile import ELFFile

from saltpan._errors import BuildError, TooBig
from saltpan._text import nearby
from saltpan._tools import require
from saltpan.arch.family import Part
from saltpan.arch.parts import PARTS
from saltpan.binary import lines, names, shipped
from saltpan.binary.image import Image, load_image, symbol_rows
from saltpan.binary.program import Program
from saltpan.binary.shipped import Shipped, Symbol
from saltpan.build.adapter import RANDOM_SOURCES, adapter, is_adapter_file, own_functions
from saltpan.build.image_chip import adapter_flags
from saltpan.build.image_memory import Placement, place
from saltpan.build.image_symbols import Symbols
from saltpan.build.layout import HELPER, firmware_program
from saltpan.build.link import link_firmware
from saltpan.build.macros import uses_their_macro
from saltpan.build.objects import adapter_object, assembled, support_objects
from saltpan.model.implementation import Implementation
from saltpan.model.operation import Operation

_UNDEFINED, _WEAK = 0, 2
# Besides HELPER: what compilers refer to of their own accord, and the start-up code defines.
_COMPILERS_OWN = re.compile(
    r"__(do_\w+|gnu_thumb1_\w+|stack_chk_\w+|cxa_\w+|dso_handle|tablejump\w*|riscv_\w+|[a-z]+[34]_\w+)"
    r"|_GLOBAL_OFFSET_TABLE_"
)
_CONSTRUCTORS = (".init_array", ".preinit_array", ".ctors")
_GLOBAL_POINTER, _ALL_RAM = "__global_pointer$", "saltpan_all_ram"


def _wanted(stub: Path, symbols: Symbols) -> Iterator[str]:
    """The names that the adapter lacks, and the C++ inline functions that the image has too."""
    with stub.open("rb") as file:
        rows = list(symbol_rows(ELFFile(file)))
    for name, _, _, info, section in rows:
        if not name or HELPER.fullmatch(name) or _COMPILERS_OWN.fullmatch(name):
            continue
        is_inline = info >> 4 == _WEAK and name.startswith("_Z") and symbols.has_function(name)
        if section == _UNDEFINED or is_inline:
            yield name


def _definitions(found: Mapping[str, Symbol], memory: Placement) -> str:
    """Assembly that defines each name as its address in the image."""
    return f".global {_ALL_RAM}\n.set {_ALL_RAM}, {memory.ram.start:#x}\n" + "".join(
        f".global {name}\n"
        + f".type {name}, STT_FUNC\n" * symbol.is_code
        + f".set {name}, {symbol.value:#x}\n"
        for name, symbol in sorted(found.items())
    )


def _require_in_memory(found: Iterable[Symbol], memory: Placement) -> None:
    for symbol in found:
        if symbol.is_code and not (
            symbol.address in memory.code or symbol.address in memory.ram_code
        ):
            raise BuildError(
                f"{names.demangled(symbol.name)} is at {symbol.address:#x}, and only the memories"
                " that hold .text and .data are simulated: link it into one of those"
            )


def _refuse_own_code(code: Implementation, harness: Image, stub: Path, compiled: range) -> None:
    """Raises BuildError if the adapter holds a header's function, which is not the image's."""
    in_stub = {label.name for label in load_image(stub).labels if label.typed}
    labels = [e for e in harness.labels if e.address in compiled and e.name in in_stub]
    rows = lines.table(harness.path, most_units=1)
    starts = [label.address for label in labels]
    starts += (start for start, _, line in rows if not is_adapter_file(code, line))
    if starts:
        name, line = harness.function_at(starts[0]), harness.line_at(starts[0])
        raise BuildError(
            f"{name} is defined in a header{f', at {line}' if line else ''}, so saltpan would"
            " compile it, and would not be checking the image's code. Call the functions that it"
            " calls, or give the firmware a function that calls it, and name that"
        )


def _has_constructors(image: Shipped) -> bool:
    marks = image.image.symbols
    listed = any(each.name.startswith(_CONSTRUCTORS) for each in image.sections)
    bounds = (("__ctors_start", "__ctors_end"), ("__init_array_start", "__init_array_end"))
    return listed or any(marks.get(start) != marks.get(end) for start, end in bounds)


def _remarks(
    image: Shipped, code: Implementation, operation: Operation, replaced: Iterable[str]
) -> Iterator[tuple[str, str]]:
    if _has_constructors(image):
        yield "Constructors", "the image's did not run; call what is needed in `prepare`"
    if uses_their_macro(code, operation):
        yield f"Macros in {operation.name}", "saltpan compiled their code, so it is not the image's"
    for name in replaced:
        yield f"The image's {name}", "is what its code calls, and not the manifest's"


def _harness(
    part: Part, image: Shipped, memory: Placement, objects: list[Path], functions: list[str]
) -> Program:
    assert part.chip
    chip = replace(part.chip, flash=memory.spare_flash, ram=memory.spare_ram)
    # Under QEMU the start-up code loads RAM, and that includes the image's variables.
    defines = [f"-Dsaltpan_ram_start={_ALL_RAM}"]
    if pointer := image.image.symbols.get(_GLOBAL_POINTER):
        defines.append(f"-DSALTPAN_GLOBAL_POINTER={pointer:#x}")
    support = support_objects(part.toolchain, defines)
    try:
        path = link_firmware(part.with_chip(chip), objects, support, functions, ())
    except TooBig as error:
        excess = str(error).rpartition(", ")[2]
        raise TooBig(f"the image leaves too little room for saltpan's harness, {excess}") from None
    return firmware_program(path, part.with_chip(part.family.reach_for_image(part.chip)))


def image_program(part: Part, profile: str, code: Implementation, operation: Operation) -> Program:
    """Raises BadFile, BuildError, or TooBig."""
    assert part.chip
    assert code.elf
    if part.chip.flash_padding:
        raise TooBig("a linked image cannot be moved into far flash")
    require(part.toolchain.requires)
    file = nearby(code.elf)
    if (
        adapter_flags(code.elf, PARTS[part.name], code.flags[len(code.elf_flags) :])
        != code.elf_flags
    ):
        raise BuildError(f"{file} is now built for another chip or ABI: read the manifest again")
    image = shipped.read(shipped.snapshot(code.elf))
    try:
        memory = place(image, part.family, part.chip)
    except BuildError as error:
        raise type(error)(f"{file}: {error}") from None

    glue, symbols = adapter(code, operation, "saltpan_call"), Symbols(image, file)
    stub = adapter_object(part.toolchain, profile, code, glue)
    found = {name: symbols.find(name) for name in _wanted(stub, symbols)}
    called = [name for name, symbol in found.items() if symbol.is_code]
    _require_in_memory(found.values(), memory)
    if any(found[name].address in memory.ram_code for name in called):
        far = replace(code, flags=(*code.flags, *part.toolchain.long_call_flags))
        stub = adapter_object(part.toolchain, profile, far, glue)
    if code.watchdog and (name := code.watchdog.function) not in glue.functions:
        found[name] = symbols.find(name)
    objects = [stub, assembled(part.toolchain, _definitions(found, memory))]
    ours = _harness(part, image, memory, objects, own_functions(code, glue))

    _refuse_own_code(code, ours.image, stub, ours.layout.code)
    binding = code.binding(operation)
    served = RANDOM_SOURCES if binding.random else ()
    in_both = list(filter(symbols.has_function, dict.fromkeys([*glue.functions, *served])))
    used = {names.demangled(name) for _, name in ours.image.functions}
    used.update(re.findall(r"(\w+)\s*\(", f"{binding.body} {binding.stream}"))
    for name in in_both:
        if name in used and name not in served:
            raise BuildError(f"the prelude's {name} would be called, and not {file}'s: rename it")
    if not called:
        raise BuildError(
            f"the manifest's call uses no function of {file}, so nothing in it would be checked:"
            " name a function that the image holds, and not a macro"
        )
    remarks = [*_remarks(image, code, operation, in_both)]
    remarks += (each for name in found if found[name].is_code for each in symbols.remarks(name))

    # The runtime's helpers, which follow the harness, are called only by the adapter.
    end = max(ours.layout.harness.stop, ours.layout.code.stop)
    layout = replace(
        ours.layout,
        flash=memory.flash,
        ram=memory.ram,
        code=memory.code,
        ram_code=memory.ram_code,
        harness=range(ours.layout.harness.start, end),
        support=range(ours.layout.support.start, end),
        helpers=(),
    )
    return replace(
        ours,
        linked_sources=(code.elf,),
        firmware_layout=layout,
        flash_bytes=memory.flash_bytes,
        static_ram_bytes=memory.ram_bytes,
        shipped=image.image.path,
        remarks=tuple(remarks),
    )


def describe(path: Path) -> tuple[str, str]:
    """For reports: what compiled an image, and what stands in for the flags."""
    image = shipped.read(shipped.snapshot(path))
    compilers = "; ".join(image.compilers) or "not recorded in the image"
    return compilers, f"as linked in {nearby(path)}, SHA-256 {image.sha256}"
