"""Finds a point of a small lattice near a target: LLL in whole numbers, then Babai's rounding."""

from collections.abc import Sequence

Vector = list[int]


class Lattice:
    def __init__(self, basis: Sequence[Vector]) -> None:
        """The vectors must be independent."""
        self._rows: list[Vector] = []
        # The Gram determinant of the first i rows, and each row's Gram-Schmidt coefficients
        # times those, which makes them whole.
        self._volumes = [1]
        self._leans: list[Vector] = []
        for row in basis:
            *leans, volume = self._leans_of(row)
            self._rows.append(list(row))
            self._leans.append(leans)
            self._volumes.append(volume)
        at = 1
        while at < len(basis):
            self._shorten(self._rows[at], self._leans[at])
            before, here, after = self._volumes[at - 1 : at + 2]
            if 10 * (before * after + self._leans[at][-1] ** 2) < 9 * here**2:
                self._swap(at)
                at = max(at - 1, 1)
            else:
                at += 1

    def near(self, target: Vector) -> Vector:
        rest = list(target)
        self._shorten(rest, self._leans_of(target)[:-1])
        return [x - y for x, y in zip(target, rest, strict=True)]

    def _leans_of(self, vector: Vector) -> Vector:
        """Its coefficient for each row, and last the determinant of the rows with it."""
        leans: Vector = []
        for row, theirs in zip([*self._rows, vector], [*self._leans, leans], strict=True):
            lean = sum(x * y for x, y in zip(vector, row, strict=True))
            for at in range(len(leans)):
                lean = (self._volumes[at + 1] * lean - leans[at] * theirs[at]) // self._volumes[at]
            leans.append(lean)
        return leans

    def _shorten(self, vector: Vector, leans: Vector) -> None:
        """Subtracts the nearest multiple of each row that it has a coefficient for."""
        for at in reversed(range(len(leans))):
            volume = self._volumes[at + 1]
            if times := (2 * leans[at] + volume) // (2 * volume):
                vector[:] = (x - times * y for x, y in zip(vector, self._rows[at], strict=True))
                for place, lean in enumerate([*self._leans[at], volume]):
                    leans[place] -= times * lean

    def _swap(self, at: int) -> None:
        """Exchanges a row with the one before."""
        rows, leans = self._rows, self._leans
        before, here, after = self._volumes[at - 1 : at + 2]
        lean = leans[at][-1]
        rows[at - 1], rows[at] = rows[at], rows[at - 1]
        leans[at - 1], leans[at] = leans[at][:-1], [*leans[at - 1], lean]
        self._volumes[at] = (before * after + lean**2) // here
        for later in leans[at + 1 :]:
            x, y = later[at - 1 : at + 1]
            later[at - 1 : at + 1] = (before * y + lean * x) // here, (after * x - lean * y) // here
