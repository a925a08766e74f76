"""Rewrites vectors/keys/: private keys whose public keys start or end with a run of equal bits.

No one can solve for such a key, so this walks from an arbitrary one and keeps the longest runs. The
walk is the same each time. It takes some minutes, and needs a C compiler with 128-bit integers.
"""

import argparse
import ctypes
import itertools
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "pkg"))

from saltpan._tools import HOST_CC, run_compiler
from saltpan.catalog.common.aimed_keys import path_for
from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.curve41417.corners import A as A_41417
from saltpan.catalog.ed25519.references import pynacl_ed25519_public
from saltpan.catalog.x25519.group import A as A_25519
from saltpan.spec import _field25519, _weierstrass, _x25519, _x41417
from saltpan.spec._encoding import decode, encode

TABLE_SIZE = 4096
# It also keeps a key with each of these many ones at the top. It takes several, because a fault
# may need the code to hold the number as itself plus p, which is a matter of chance.
SHORTER_RUNS = range(16, 24)

Point = tuple[int, int]
# A private key, and its public key's coordinates by name.
Candidate = tuple[bytes, dict[str, int]]


@dataclass(frozen=True)
class Walk:
    """The keys `first + stride * i`, on the curve y^2 = x^3 + A x^2 + a x + b."""

    p: int
    A: int
    a: int
    base: Point
    first: int
    stride: int
    encoded: Callable[[int], bytes]
    coordinates: str

    def add(self, P: Point, Q: Point) -> Point:
        (x_1, y_1), (x_2, y_2), p = P, Q, self.p
        if P == Q:
            slope = (3 * x_1**2 + 2 * self.A * x_1 + self.a) * pow(2 * y_1, -1, p)
        else:
            slope = (y_2 - y_1) * pow(x_2 - x_1, -1, p)
        x_3 = (slope**2 - self.A - x_1 - x_2) % p
        return x_3, (slope * (x_1 - x_3) - y_1) % p

    def multiple(self, k: int) -> Point:
        Q = self.base
        for bit in f"{k:b}"[1:]:
            Q = self.add(Q, Q)
            Q = self.add(Q, self.base) if bit == "1" else Q
        return Q

    def compiled(self, limbs: int) -> ctypes.CDLL:
        defines = {"LIMBS": limbs, "BITS": self.p.bit_length(), "COUNT": TABLE_SIZE}
        defines["WITH_Y"] = len(self.coordinates) - 1
        command = [*HOST_CC.command, "-O3", "-march=native", "-shared", "-fPIC", "-o", "scan.so"]
        command += [f"-D{name}={value}" for name, value in defines.items()]
        with tempfile.TemporaryDirectory() as folder:
            run_compiler([*command, str(Path(__file__).resolve().with_suffix(".c"))], Path(folder))
            return ctypes.CDLL(f"{folder}/scan.so")

    def candidates(self) -> Iterator[Candidate]:
        """Yields those keys whose public key has 16 equal bits at an end of a coordinate."""
        p, limbs = self.p, -(-self.p.bit_length() // 64)
        size, root, library = 8 * limbs, 2 ** (32 * limbs), self.compiled(limbs)

        def store(name: str, *numbers: int) -> None:
            data = b"".join(encode(number, size) for number in numbers)
            ctypes.memmove(getattr(library, name), data, len(data))

        constants = {"A": self.A, "root_of_R": root, "R_mod_p": root**2}
        for name, value in (constants | {"R_to_three_halves": root**3}).items():
            store(name, value % p)
        store("p", p)
        ctypes.c_uint64.in_dll(library, "minus_p_inverse").value = pow(-p, -1, 2**64)
        table = itertools.accumulate([self.multiple(self.stride)] * TABLE_SIZE, self.add)
        store("table", *(value for x, y in table for value in (x, y * root % p)))

        products = (ctypes.c_char * size * (TABLE_SIZE + 1)).in_dll(library, "products")
        sums = (ctypes.c_char * size * 2 * (2 * TABLE_SIZE))()
        steps = (ctypes.c_int * (2 * TABLE_SIZE))()
        leap = self.stride * (2 * TABLE_SIZE + 1)
        centre, leap_point = self.multiple(self.first), self.multiple(leap)
        for k in itertools.count(self.first, leap):
            store("centre", centre[0], centre[1] * root % p)
            library.multiply_differences()
            inverse = root**2 * pow(decode(products[TABLE_SIZE].raw), -1, p) % p
            for i in range(library.scan(encode(inverse, size), sums, steps)):
                values = (decode(value.raw) for value in sums[i])
                key = self.encoded(k + self.stride * steps[i])
                yield key, dict(zip(self.coordinates, values, strict=False))
            centre = self.add(centre, leap_point)


def montgomery_walk(p: int, A: int, u: int, size: int, clamp: Callable[[bytes], int]) -> Walk:
    square = (u**3 + A * u**2 + u) % p
    v = _field25519.square_root(square) if p == _field25519.p else pow(square, (p + 1) // 4, p)
    assert v
    assert v * v % p == square
    return Walk(p, A, 1, (u, v), clamp(filler("walk", size)), 8, partial(encode, size=size), "u")


def weierstrass_walk(curve: _weierstrass.Curve) -> Walk:
    first = int.from_bytes(filler("walk", curve.size)) % curve.n
    encoded = partial(int.to_bytes, length=curve.scalar_size)
    return Walk(curve.p, 0, _weierstrass.a, curve.G, first, 1, encoded, "xy")


def seeds() -> Iterator[Candidate]:
    """Ed25519 hashes its seed, so each costs a whole multiplication, and only 2^25 are tried."""
    first = decode(filler("walk", 32))
    for number in range(first, first + 2**25):
        key = pynacl_ed25519_public(seed := encode(number))
        if key[30] in (0, 0xFF) or key[0] in (0, 0xFF):
            yield seed, {"y": decode(key) % 2**255}


def longest_runs(candidates: Iterator[Candidate], bits: int, goal: int) -> dict[str, str]:
    """Returns keys by their descriptions. It stops at `goal` ones at the top of a coordinate."""
    best: dict[tuple[str, str, str], tuple[int, bytes]] = {}
    shorter: dict[int, tuple[str, bytes]] = {}
    for key, coordinates in candidates:
        for name, value in coordinates.items():
            for end, digits in (("top", f"{value:0{bits}b}"), ("low", f"{value:0{bits}b}"[::-1])):
                length, kind = bits - len(digits.lstrip(digits[0])), digits[0]
                if length > best.get((name, end, kind), (0,))[0]:
                    best[name, end, kind] = (length, key)
                if (end, kind) == ("top", "1") and length in SHORTER_RUNS:
                    shorter.setdefault(length, (describe(name, end, kind, length), key))
        if any(best.get((name, "top", "1"), (0,))[0] >= goal for name in coordinates):
            break
    in_order = sorted(best.items(), reverse=True)
    keys = {describe(*shape, length): key for shape, (length, key) in in_order}
    keys |= dict(shorter[length] for length in sorted(shorter, reverse=True))
    return {text: key.hex() for text, key in keys.items()}


def describe(coordinate: str, end: str, digit: str, length: int) -> str:
    kind = "ones" if digit == "1" else "zeros"
    return f"the {end} {length} bits of the public key's {coordinate} are {kind}"


def searches() -> dict[str, tuple[Callable[[], Iterator[Candidate]], int, int]]:
    """For each operation: its candidates, the bits of a coordinate, and the goal."""
    x25519 = montgomery_walk(_field25519.p, A_25519, 9, 32, _x25519.decode_scalar)
    x41417 = montgomery_walk(_x41417.p, A_41417, _x41417.BASE, _x41417.SIZE, _x41417.decode_scalar)
    # 31 bits are all of a top limb of 32 bits, and 23 are three bytes.
    found = {
        "x25519_base": (x25519.candidates, 255, 31),
        "ed25519_public": (seeds, 255, 23),
        "x41417_base": (x41417.candidates, 414, 22),
    }
    for curve in _weierstrass.CURVES:
        found[f"{curve.name}_public"] = (weierstrass_walk(curve).candidates, 8 * curve.size, 26)
    return found


def main() -> None:
    parser, known = argparse.ArgumentParser(description=__doc__), searches()
    parser.add_argument("names", nargs="*", metavar="OPERATION")
    names = parser.parse_args().names or list(known)
    for name in set(names) - set(known):
        parser.error(f"{name!r} is none of {', '.join(known)}")
    for name in names:
        candidates, bits, goal = known[name]
        keys = longest_runs(candidates(), bits, goal)
        path_for(name).parent.mkdir(exist_ok=True)
        path_for(name).write_text(json.dumps(keys, indent=1) + "\n")
        print(name, *keys, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
