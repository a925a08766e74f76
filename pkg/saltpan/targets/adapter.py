"""The C that takes a call out of the mailbox and makes it."""

import textwrap
from collections.abc import Iterable

from saltpan.catalog.record import Operation
from saltpan.targets.mailbox import header_size, mailbox_size

LIBRARY_HEADERS = ("saltpan.h", "fe25519.h")


def includes(headers: Iterable[str]) -> str:
    return "".join(f'#include "{header}"\n' for header in ("harness.h", *headers))


def adapter(operation: Operation, function: str) -> str:
    size = mailbox_size(operation)
    lines = [
        f"harness_begin(mailbox, {header_size(operation)}, {size});",
        "void *out = harness_buffer(mailbox, 0);",
        *(
            f"const void *{item.name} = harness_buffer(mailbox, {index});"
            for index, item in enumerate(operation.inputs, 1)
        ),
        "int status = 0;",
        operation.call,
        f"harness_end(mailbox, {size}, status);",
    ]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"\nHARNESS_ENTRY void {function}(uint8_t *mailbox)\n{{\n{body}\n}}\n"
