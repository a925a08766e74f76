"""A list that keeps its items in a temporary file, so that memory does not grow with its length."""

import bisect
import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, TypeVar, overload

from saltpan._errors import Error

T = TypeVar("T")

# Items are written together once their sizes add up to this.
CHUNK_BYTES = 1 << 17

_STORES: "weakref.WeakValueDictionary[int, Store]" = weakref.WeakValueDictionary()


def _store(key: int) -> "Store":
    return _STORES[key]


class Store:
    """A temporary file, made when first needed. It has no name, so it ends with the process."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        _STORES[id(self)] = self

    def __reduce__(self) -> tuple[object, ...]:
        """An item may hold a spool that has the same store."""
        return _store, (id(self),)

    def write(self, items: list[Any]) -> int:
        """Returns the offset to read them from."""
        try:
            if not self._file:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            with self._lock, open(self._file.fileno(), "wb", closefd=False) as file:
                offset = file.seek(0, os.SEEK_END)
                pickle.dump(items, file)
        except OSError as error:
            cure = "Set TMPDIR to a folder with room for three times the vector file"
            raise Error(f"cannot write a temporary file: {error.strerror}. {cure}") from None
        return offset

    def read(self, offset: int) -> list[Any]:
        assert self._file
        with self._lock, open(self._file.fileno(), "rb", closefd=False) as file:
            file.seek(offset)
            items: list[Any] = pickle.load(file)
        return items


class Spool(Sequence[T]):
    """It only grows. A slice of it is read when it is used, or sent to another process."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store or Store()
        self._offsets: list[int] = []
        # The index of each chunk's first item, and then that of the first still in memory.
        self._starts = [0]
        self._recent: list[T] = []
        self._size = 0

    def append(self, item: T, size: int) -> None:
        """`size` is roughly the item's bytes."""
        self._recent.append(item)
        self._size += size
        if self._size >= CHUNK_BYTES:
            self._offsets.append(self._store.write(self._recent))
            self._starts.append(len(self))
            self._recent, self._size = [], 0

    def __len__(self) -> int:
        return self._starts[-1] + len(self._recent)

    def __iter__(self) -> Iterator[T]:
        return self.between(0, len(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def between(self, start: int, stop: int) -> Iterator[T]:
        for chunk in range(bisect.bisect(self._starts, start) - 1, len(self._starts)):
            if (first := self._starts[chunk]) >= stop:
                break
            stored = chunk < len(self._offsets)
            items = self._store.read(self._offsets[chunk]) if stored else self._recent
            yield from items[max(0, start - first) : stop - first]

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return next(self.between(chosen, chosen + 1))
        if self._offsets and chosen.step == 1:
            return _Slice(self, chosen)
        return list(self)[index]


class _Slice(Sequence[T]):
    def __init__(self, spool: Spool[T], indices: range) -> None:
        self._spool, self._indices = spool, indices

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[T]:
        return self._spool.between(self._indices.start, self._indices.stop)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __reduce__(self) -> tuple[type[list[Any]], tuple[Iterable[T]]]:
        return list, (list(self),)
