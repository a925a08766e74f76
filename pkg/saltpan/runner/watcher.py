"""What a run tells its caller while it is under way."""

import contextlib
from collections.abc import Callable
from contextlib import AbstractContextManager


class Watcher:
    """This one shows nothing, and keeps the remarks. The commands' own prints."""

    def __init__(self) -> None:
        self.remarks: list[str] = []

    def remark(self, text: str) -> None:
        """Something about the way in which a vector file was read."""
        self.remarks.append(text)

    def checking(self, subject: str) -> None:
        """The input has been accepted, and the cases are about to run."""

    def progress(self, title: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        return contextlib.nullcontext(lambda _: None)
