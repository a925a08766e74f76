"""The C that takes a call out of the mailbox and makes it."""

import textwrap
from collections.abc import Iterable

from saltpan.catalog.record import Operation
from saltpan.targets.mailbox import header_size

LIBRARY_HEADERS = ("saltpan.h", "fe25519.h", "sc25519.h", "tables.h")


def includes(headers: Iterable[str]) -> str:
    return "".join(f'#include "{header}"\n' for header in ("harness.h", *headers))


def adapter(operation: Operation, function: str) -> str:
    lines = [
        f"harness_begin(mailbox, {header_size(operation)});",
        "void *out = harness_buffer(mailbox, 0);",
        *(
            f"const void *{item.name} = harness_buffer(mailbox, {index});"
            for index, item in enumerate(operation.inputs, 1)
        ),
        *(
            f"size_t {item.name}_len = harness_length(mailbox, {index});"
            for index, item in enumerate(operation.inputs, 1)
            if item.size is None
        ),
        "int status = 0;",
        "(void)out;",
        operation.call,
        "harness_end(mailbox, status);",
    ]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"\nHARNESS_ENTRY void {function}(uint8_t *mailbox)\n{{\n{body}\n}}\n"
