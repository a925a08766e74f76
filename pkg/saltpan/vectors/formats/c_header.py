"""A C header of tables, with a function that runs them on a board."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from string import Template

from saltpan._sources import ROOT
from saltpan.model.c_call import in_c
from saltpan.model.operation import Operation
from saltpan.model.signature import Input, Integer, IntegerOutput, Output, Signature, as_bytes
from saltpan.spec._encoding import pieces
from saltpan.vectors.formats.style import RESULT_CODES, Style, caption
from saltpan.vectors.source import FORMAT, MARK
from saltpan.vectors.vector import Vector

_TEMPLATE = ROOT / "csrc" / "vectors" / "self_test.h.in"
# On AVR no object may have 32 KB, so a table ends once it has this many bytes.
_TABLE_BYTES = 8192
_LITERALS = [f"0x{byte:02x}," for byte in range(256)]


def _comment(text: str) -> str:
    """The text, made safe for a C comment: it cannot end or open one, or form a trigraph."""
    text = text.encode("ascii", "backslashreplace").decode()
    return text.replace("*/", "* /").replace("/*", "/ *").replace("?", "? ").strip()


def _fields(signature: Signature, vector: Vector) -> list[bytes]:
    """A case's bytes in a table, in the pieces that each start a line."""
    head = bytes([RESULT_CODES[vector.result]])
    for item in signature.inputs:
        if item.size is None:
            head += len(vector.inputs[item.name]).to_bytes(3, "little")
    values = (as_bytes(vector.inputs[item.name]) for item in signature.inputs)
    return [head, *values, vector.expected or b""]


@dataclass
class _SelfTest:
    """The lines of the self-test that depend on the signature."""

    # The name of the macro that has the longest free length.
    longest: str
    parameters: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    buffers: list[str] = field(default_factory=list)
    # What is done before the call, and after it.
    length_loads: list[str] = field(default_factory=list)
    loads: list[str] = field(default_factory=list)
    spoils: list[str] = field(default_factory=list)
    comparisons: list[str] = field(default_factory=list)

    def add_input(self, item: Input | Integer) -> None:
        name, variable = item.name, f"in_{item.name}"
        if isinstance(item, Integer):
            self.parameters.append(f"{item.c_type} {name}")
            self.arguments.append(f"({item.c_type}){variable}")
            self.buffers.append(f"uint32_t {variable};")
            self.loads += [f"{variable} = saltpan_vectors_integer(at);", f"at += {item.size};"]
            return
        self.parameters.append(f"const uint8_t *{name}")
        self.arguments.append(f"{variable}.bytes")
        size = room = str(item.size)
        if item.size is None:
            size, room = f"length_{name}", f"{self.longest} + 1"
            self.parameters.append(f"size_t {name}_len")
            self.arguments.append(size)
            self.buffers.append(f"size_t {size};")
            self.length_loads.append(f"at = saltpan_vectors_load_length(&{size}, at);")
        self.buffers.append(f"SALTPAN_VECTORS_BUFFER({room}) {variable};")
        self.loads.append(f"at = saltpan_vectors_load({variable}.bytes, at, {size});")

    def add_output(self, output: Output, signature: Signature) -> None:
        name, variable, length = output.name, f"out_{output.name}", f"size_{output.name}"
        size = room = str(output.size)
        if output.follows:
            is_integer = output.follows in (item.name for item in signature.integers)
            free = f"(size_t)in_{output.follows}" if is_integer else f"length_{output.follows}"
            less = -output.size
            size = f"{free} < {less} ? 0 : {free} - {less}" if less > 0 else f"{free} + {size}"
            room = f"{self.longest} + {max(0, output.size)}"
        self.buffers.append(f"SALTPAN_VECTORS_BUFFER({room} + 1) {variable};")
        self.spoils += [
            f"size_t {length} = {size};",
            f"end = saltpan_vectors_spoil({variable}.bytes, {length}, end, result != 2);",
        ]
        if isinstance(output, IntegerOutput):
            self.parameters.append(f"uint32_t *{name}")
            self.arguments.append(f"&{variable}.aligned")
            self.spoils.append(f"saltpan_vectors_swap_if_big_endian({variable}.bytes);")
            self.comparisons.append(f"saltpan_vectors_swap_if_big_endian({variable}.bytes);")
        else:
            self.parameters.append(f"uint8_t *{name}")
            self.arguments.append(f"{variable}.bytes")
        self.comparisons.append(
            f"right &= saltpan_vectors_matches({variable}.bytes, {length}, &at, compared);"
        )


def _placeholders(operation: Operation, source: str) -> dict[str, object]:
    """The values for the template, but for those that depend on the cases."""
    name, signature = operation.name, operation.signature
    test = _SelfTest(f"SALTPAN_VECTORS_{name.upper()}_LONGEST")
    for output in signature.outputs:
        test.add_output(output, signature)
    for item in signature.inputs:
        test.add_input(item)
    unused = [f"(void){output.name};" for output in signature.outputs]
    call = "\n".join(filter(None, [*unused, *in_c(operation.call)]))
    is_in_api = not (operation.kernel or operation.provenance)
    return {
        "mark": f"{MARK} {FORMAT}",
        "source": _comment(source),
        "op": name,
        "OP": name.upper(),
        "parameters": ", ".join(test.parameters),
        "arguments": ", ".join(test.arguments),
        "buffers": "\n    ".join(test.buffers),
        "loads": "\n        ".join([*test.length_loads, *test.loads]),
        "spoils": "\n        ".join(test.spoils),
        "comparisons": "\n        ".join(test.comparisons),
        "has_adapter": "defined(SALTPAN_H)" if is_in_api else "0",
        "call": textwrap.indent(call, "    ") if is_in_api else "",
    }


def write(vectors: Iterable[Vector], style: Style) -> Iterator[str]:
    [operation] = style.operations
    names, table = _placeholders(operation, style.source), f"saltpan_vectors_{operation.name}"
    before, after = _TEMPLATE.read_text("utf-8").split("$tables\n")
    yield Template(before).substitute(names)
    tables, filled, count, longest = 0, _TABLE_BYTES, 0, 0
    for count, vector in enumerate(vectors, 1):
        if filled >= _TABLE_BYTES:
            if tables:
                yield "    0};\n\n"
            tables, filled = tables + 1, 0
            yield f"static const uint8_t {table}_{tables}[] SALTPAN_VECTORS_FLASH = {{\n"
        fields = _fields(operation.signature, vector)
        filled += sum(map(len, fields))
        longest = max([longest, *operation.signature.lengths(vector.inputs).values()])
        rows = (" ".join(_LITERALS[b] for b in row) for f in fields for row in pieces(f, 16))
        yield f"    /* {_comment(caption(count, vector))} */\n"
        yield "".join(f"    {row}\n" for row in rows)
    yield "    0};\n"
    runs = (
        f"!{table}_run(function, SALTPAN_VECTORS_ADDRESS({table}_{number}), &number)"
        for number in range(1, tables + 1)
    )
    ending = {"count": count, "longest": longest, "runs": " ||\n        ".join(runs)}
    yield Template(after).substitute(names | ending)
