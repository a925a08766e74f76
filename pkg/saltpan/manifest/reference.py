"""Runs a user's Python: loads its file, and holds its functions to their signature."""

import contextlib
import importlib
import inspect
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from saltpan._errors import BadFile, Rejected
from saltpan._outputs import protect
from saltpan._repeats import with_repeats
from saltpan.model.signature import Inputs, Signature, assignments

# Standard output and the module path belong to all of a script's threads.
_ONE_AT_A_TIME = threading.RLock()
# The code that stands between a caller and the user's.
_MACHINERY = ("<", *(str(Path(file).parent) + os.sep for file in (__file__, importlib.__file__)))


def _where(error: BaseException) -> str:
    """The last line that ran in the first of the user's files, as " at FILE:LINE"."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_MACHINERY)]
    lines = [frame.lineno for frame in theirs if frame.filename == theirs[0].filename]
    return f" at {Path(theirs[0].filename).name}:{lines[-1]}" if lines else ""


@contextlib.contextmanager
def users_code(refuse: Callable[[str], NoReturn], *passing: type[Exception]) -> Iterator[None]:
    """Gives `refuse` a line about whatever is raised, even SystemExit, but for `passing`.

    What the code prints goes to standard error, since vectors and results go to standard output.
    """
    unreported: tuple[type[BaseException], ...] = (KeyboardInterrupt, *passing)
    try:
        with _ONE_AT_A_TIME, contextlib.redirect_stdout(sys.stderr):
            yield
    except unreported:
        raise
    except BaseException as error:
        what = f" ({error})" if str(error) else ""
        refuse(f"raised {type(error).__name__}{what}{_where(error)}")


def run_file(path: Path, source: bytes) -> types.ModuleType:
    """Runs the source as a module, which may import those beside it.

    Neither it nor they are kept, as bytecode or in `sys.modules`. So an edit always takes effect,
    and two manifests can each have a `reference.py`.
    """
    module = types.ModuleType(f"_saltpan_reference_{path.stem}")
    module.__file__, folder = str(path), path.parent
    before, wrote_none = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__] = module  # dataclasses look there
    sys.path.insert(0, str(folder))
    sys.path_importer_cache.pop(str(folder), None)
    sys.dont_write_bytecode, beside = True, []
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.dont_write_bytecode = wrote_none
        with contextlib.suppress(ValueError):
            sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            top = folder / name.partition(".")[0]
            if file in (path, top.with_suffix(".py")) or file.is_relative_to(top):
                del sys.modules[name]
                beside.append(file)
    protect(beside)
    return module


def why_not_callable(function: object, signature: Signature) -> str | None:
    """Why it cannot be called with the inputs by name, if it cannot."""
    if not callable(function):
        return f"is not a function, but of type {type(function).__name__}"
    names = [item.name for item in signature.inputs]
    try:
        inspect.signature(function).bind(**dict.fromkeys(names))
    except TypeError as error:
        return f"must take {', '.join(names)} by name: {error}"
    except ValueError:
        pass  # a function in C may have no signature
    return None


@dataclass(frozen=True, eq=False)
class Guarded:
    """A user's function. Its methods raise BadFile for any fault of that function's own."""

    function: Callable[..., Any]
    signature: Signature
    # The start of a message: the file, the key and the function's name.
    subject: str

    def _refuse(self, inputs: Inputs, cause: str, cure: str = "") -> NoReturn:
        shown = " ".join(assignments(inputs, with_repeats))
        raise BadFile(f"{self.subject} {cause}, for {shown}{cure}") from None

    def result(self, /, **inputs: bytes | int) -> bytes:
        """Calls it as a specification."""
        cure = ". To refuse inputs, raise saltpan.Rejected"
        with users_code(lambda cause: self._refuse(inputs, cause, cure), Rejected):
            result = self.function(**inputs)
        length = self.signature.result_length(inputs)
        if not isinstance(result, bytes | bytearray | memoryview):
            cure = "" if length else f'{cure}; to accept them, return b""'
            self._refuse(inputs, f"returned {type(result).__name__} and not bytes", cure)
        if len(result := bytes(result)) != length:
            self._refuse(inputs, f"returned {len(result)} byte(s) where `result` says {length}")
        return result

    def made_valid(self, inputs: Inputs) -> Inputs:
        """Calls it as a definition's `valid`. It raises Rejected if no such inputs are valid."""
        try:
            with users_code(lambda cause: self._refuse(inputs, cause), Rejected):
                changes = self.function(**inputs)
        except Rejected:
            return dict(inputs)
        if not isinstance(changes, Mapping) or not changes.keys() <= inputs.keys():
            self._refuse(inputs, "must return a dict of the inputs that it changes, but did not")
        try:
            whole = {**inputs, **changes}
            whole = {item.name: item.checked(whole[item.name]) for item in self.signature.inputs}
        except (TypeError, ValueError) as error:
            self._refuse(inputs, f"returned a bad input ({error})")
        if self.signature.lengths(whole) != self.signature.lengths(inputs):
            self._refuse(inputs, "must keep each length, but changed one")
        return whole
