"""Every exception that saltpan defines."""

# The kinds of finding. A Fault can have any but "timing".
KINDS = ("wrong-result", "crash", "hang", "timing", "memory", "abi")


class Error(Exception):
    """The root of saltpan's exceptions."""


class Rejected(Error):
    """The operation refused its inputs. That is a result, not a malfunction."""


class BadUsage(Error, ValueError):
    """An option has a value that it cannot have, or some options do not go together."""


class MissingTool(Error):
    """A compiler or simulator is not installed. The message gives the command that installs it."""


class NotAvailable(Error):
    """The target lacks that operation, so nothing was run. The message says why."""


class BuildError(Error):
    """Code did not compile or link. The message is the compiler's own."""


class TooBig(BuildError):
    """The code does not fit the part. The message says by how much."""


class MessageTooLong(Error):
    """Nothing was run, since the part's RAM has room for a message of only `limit` bytes."""

    def __init__(self, message: str, limit: int) -> None:
        super().__init__(message, limit)
        self.limit = limit

    def __str__(self) -> str:
        return str(self.args[0])


class BadFile(Error):
    """An input file is unreadable or malformed. The message names the file and the place."""


class Fault(Error):
    """The code under test misbehaved.

    `kind` is one of "crash", "hang", "memory", "abi" and "wrong-result". `address` is that of
    the instruction, if the engine knows it.
    """

    def __init__(self, kind: str, message: str, address: int | None = None) -> None:
        super().__init__(kind, message)
        self.address = address
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"
