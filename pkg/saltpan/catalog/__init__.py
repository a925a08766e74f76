"""One record for each operation: all that the rest of saltpan knows about it. Internal."""

from saltpan.catalog import kernels, x25519
from saltpan.catalog.record import Operation

OPERATIONS = {record.name: record for record in (*x25519.RECORDS, *kernels.RECORDS)}


def find(name: str) -> Operation:
    if not isinstance(name, str):
        raise TypeError(f"an operation's name is a string, not {type(name).__name__}")
    if name not in OPERATIONS:
        raise ValueError(f"no operation is named {name!r}; choose from {', '.join(OPERATIONS)}")
    return OPERATIONS[name]
