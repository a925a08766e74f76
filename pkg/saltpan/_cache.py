"""The build cache: one folder for each distinct content, which appears whole or not at all.

Each folder has digests of its files, and one that no longer matches them is built again.
"""

import contextlib
import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from saltpan import _cache_space as space
from saltpan._errors import BuildError, Error
from saltpan._outputs import protect, when_closed
from saltpan._sources import digest

# Among a build's inputs, it says that there may be others. Such a build is repeated each time.
UNKNOWN = "?"

# A file this young may yet change again without getting another time stamp.
_SETTLING_NS = 2 * 10**9
_ATTEMPTS = 3
_DIGESTS_FILE = "digests.json"
_KNOWN_DIGESTS: dict[tuple[int, ...], str] = {}


def cache_folder() -> Path:
    if chosen := os.environ.get("SALTPAN_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("saltpan")


def shrink() -> None:
    """Brings the cache under its size limit, as far as no running process needs its entries."""
    space.shrink(cache_folder() / "builds")


@contextlib.contextmanager
def kept_in_bounds() -> Iterator[None]:
    """For a whole run. A bad limit is refused before any work is done."""
    space.limit()
    try:
        yield
    finally:
        # The workers have ended, and so no longer hold what they used.
        shrink()


def _entry(product: str, content: Iterable[str | Path]) -> Path:
    """Returns the folder for that content, and keeps it from being pruned while we run."""
    entry = cache_folder() / "builds" / space.entry_name(Path(product).stem, digest(content))
    space.hold(entry)
    return entry


def cached(product: str, content: Iterable[str | Path], make: Callable[[Path], object]) -> Path:
    """The file `product`, which `make` writes into the folder it is given, unless it is cached.

    `content` is everything that the result depends on.
    """
    final = _entry(product, content)
    if not _is_intact(final / product):
        with _locked_work_folder(final) as partial:
            if not _is_intact(final / product):
                make(partial)
                _publish(partial, final)
    return final / product


def tracked(product: str, recipe: Sequence[str], make: Callable[[Path], Iterable[str]]) -> Path:
    """Like `cached`, for a product whose input files are known only once it has been made.

    `make` returns their paths, and those at which a new file would change the result. The latest
    list is cached by the recipe, and the product by the recipe and those files' contents.
    """
    base = _entry(product, recipe)
    listing = base.with_name(f"{base.name}.inputs")

    def folder(inputs: Sequence[str], *more: Path) -> Path:
        return _entry(
            product, [base.name, "\0".join(f"{p}\0{_file_digest(p)}" for p in inputs), *more]
        )

    def found() -> Path | None:
        with contextlib.suppress(OSError, UnicodeError):
            # A damaged list leads to a folder that is not there.
            inputs = os.fsdecode(listing.read_bytes()).split("\0")
            if _is_intact(path := folder(inputs) / product):
                protect(inputs)
                return path
        return None

    for _ in range(_ATTEMPTS):
        if path := found():
            return path
        with _locked_work_folder(base) as partial:
            if path := found():
                return path
            began = partial.stat().st_mtime_ns
            inputs = sorted(set(make(partial))) or [""]
            protect(inputs)
            final = folder(inputs, partial / product) if UNKNOWN in inputs else folder(inputs)
            if not any(_changed_since(began, name) for name in inputs):
                if not _is_intact(final / product):
                    _publish(partial, final)
                when_closed(lambda: space.remove(listing))
                listing.write_bytes(os.fsencode("\0".join(inputs)))
                space.count(listing)
                return final / product
    raise BuildError(f"the sources of {product} keep changing while it is built")


def _digests_of(entry: Path, folder: Path, names: Iterable[str]) -> dict[str, object]:
    """What the files in `folder` hold and whether they can be run, under the entry's name."""
    files = {
        name: [_file_digest(str(folder / name)), os.access(folder / name, os.X_OK)]
        for name in names
    }
    return {"entry": entry.name, "files": files, "count": len(files)}


def _is_intact(product: Path) -> bool:
    folder = product.parent
    try:
        recorded = json.loads((folder / _DIGESTS_FILE).read_bytes())
        return product.name in recorded["files"] and recorded == _digests_of(
            folder, folder, recorded["files"]
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _file_digest(path: str) -> str:
    """A digest of the file, or nothing if there is none. It is read again only if touched."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return ""
        key = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if key in _KNOWN_DIGESTS:
            return _KNOWN_DIGESTS[key]
        settled = all(abs(time.time_ns() - each) > _SETTLING_NS for each in _stamps(status))
        with open(path, "rb") as file:
            state = hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""
    if settled:
        _KNOWN_DIGESTS[key] = state
    return state


def _stamps(status: os.stat_result) -> tuple[int, int]:
    """A program can set the first. On Windows, the second is when the file was created."""
    return status.st_mtime_ns, status.st_ctime_ns


def _changed_since(moment: int, path: str) -> bool:
    stamps = _stamps(os.stat(path)) if os.path.isfile(path) else ()
    return any(moment < each <= time.time_ns() for each in stamps)


@contextlib.contextmanager
def _locked_work_folder(name: Path) -> Iterator[Path]:
    """Yields an empty folder to build in, while holding the lock on that entry's name."""
    # Imported here, so that a command that builds nothing starts faster.
    import filelock

    try:
        name.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{name}.lock"):
            # Under the lock, one that is there was left by a build that was killed.
            partial = name.with_name(f"{name.name}.partial")
            space.remove(partial)
            partial.mkdir()
            try:
                yield partial
            finally:
                space.remove(partial)
    except OSError as error:
        raise Error(
            f"cannot build in {cache_folder()}: {error}. Set SALTPAN_CACHE to use another folder."
        ) from error


def _publish(partial: Path, final: Path) -> None:
    (partial / _DIGESTS_FILE).write_text(
        json.dumps(_digests_of(final, partial, os.listdir(partial)))
    )
    space.remove(final)
    when_closed(lambda: partial.rename(final))
    space.count(final)
