"""Why a kernel's code may give no claim."""

from saltpan._errors import Error


class Stop(Error):
    """`address` is that of the instruction, if it was one that caused this."""

    def __init__(self, reason: str, address: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.address = reason, address


class Unsupported(Stop):
    """The prover cannot follow the code, which may yet be right."""


class Violation(Stop):
    """The code breaks a side condition, or cannot be shown to keep it: it reaches memory that is
    not its own, changes what its caller keeps, or returns wrongly.
    """
