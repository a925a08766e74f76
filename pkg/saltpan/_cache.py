"""The build cache: one folder for each distinct content, which appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock
import platformdirs

from saltpan._errors import Error
from saltpan._sources import digest


def cache_folder() -> Path:
    chosen = os.environ.get("SALTPAN_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("saltpan")


def cached(product: str, content: Iterable[str | Path], make: Callable[[Path], None]) -> Path:
    """The file `product`, which `make` writes into the folder it is given, unless it is cached.

    `content` is everything that the result depends on.
    """
    final = cache_folder() / "builds" / f"{Path(product).stem}-{digest(content)}"
    try:
        if not (final / product).is_file():
            final.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(f"{final}.lock"):
                if not (final / product).is_file():
                    _make_atomically(final, make)
    except OSError as error:
        raise Error(
            f"cannot build in {cache_folder()}: {error}. Set SALTPAN_CACHE to use another folder."
        ) from error
    return final / product


def _make_atomically(final: Path, make: Callable[[Path], None]) -> None:
    # Under the lock, any partial folder was left by a build that was killed.
    for stale in (final, *final.parent.glob(f"{final.name}.partial-*")):
        shutil.rmtree(stale, ignore_errors=True)
    partial = Path(tempfile.mkdtemp(prefix=f"{final.name}.partial-", dir=final.parent))
    try:
        make(partial)
        partial.rename(final)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
