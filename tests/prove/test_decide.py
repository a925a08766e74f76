"""Each kind of argument that the kernels need is found, and none is found for a broken version."""

import itertools
import time

import pytest

from saltpan.prove import solver
from saltpan.prove.circuit import Circuit, join
from saltpan.prove.claim import Claim, Unknown
from saltpan.prove.decide import Proved, Undecided, decide


class Cpu:
    """Arithmetic on words. It loses the `lost`th carry that is passed along a chain."""

    def __init__(self, bits, words, lost=None):
        self.bits, self.base, self.lost, self.carries = bits, 1 << bits, lost, 0
        self.circuit = Circuit()
        self.a, self.b = (
            [self.circuit.input(f"{name}[{i}]", self.base - 1) for i in range(words)]
            for name in "ab"
        )

    def chain(self, a, b, carry=0, sign=1):
        total = []
        for x, y in itertools.zip_longest(a, b, fillvalue=0):
            self.circuit.address = self.carries = self.carries + 1
            carry, word = divmod(x + sign * y + carry * (self.carries != self.lost), self.base)
            total.append(word)
        return total, carry

    def rows(self, a, b):
        total = [0] * len(a)
        for i, factor in enumerate(b):
            high, low = zip(*(divmod(word * factor, self.base) for word in a), strict=True)
            total[i:] = self.chain(self.chain([*total[i:], 0], low)[0], [0, *high])[0]
        return total

    def distance(self, a, b):
        words, borrow = self.chain(a, b, sign=-1)
        mask = borrow % self.base
        return self.chain([word ^ mask for word in words], [mask] * len(a), sign=-1)[0], mask

    def karatsuba(self, a, b):
        if not (half := len(a) // 2):
            return self.rows(a, b)
        low, high = self.karatsuba(a[:half], b[:half]), self.karatsuba(a[half:], b[half:])
        (u, s), (v, t) = self.distance(a[:half], a[half:]), self.distance(b[half:], b[:half])
        mask, upper = s ^ t, self.chain(high, low[half:])[0]
        middle = [word ^ mask for word in self.karatsuba(u, v)] + [mask] * half
        total = self.chain(low[:half] + upper, middle, mask & 1)[0]
        return low[:half] + self.chain(total, upper)[0]

    def folded_sum(self, fold, again=True):
        total, carry = self.chain(self.a, self.b)
        total, carry = self.chain(total, [fold * carry])
        return [(total[0] + fold * carry * again) % self.base, *total[1:]]

    def claim(self, words, formula, **fields):
        places = range(0, self.bits * len(words), self.bits)
        operands = [Unknown("", 0, tuple(zip(places, x, strict=False))) for x in (self.a, self.b)]
        result, expected = join(words, self.bits), formula(*self.numbers())
        self.circuit.keep([result, expected, *self.a, *self.b])
        placed = tuple(zip(places, words, strict=True))
        return Claim(self.circuit, tuple(operands), placed, result, expected, **fields)

    def numbers(self):
        return join(self.a, self.bits), join(self.b, self.bits)


def product(method, bits, words, lost=None):
    cpu = Cpu(bits, words, lost)
    return cpu.claim(method(cpu, cpu.a, cpu.b), lambda a, b: a * b), cpu


def folded_sum(again, **fields):
    cpu = Cpu(32, 4)
    words = cpu.folded_sum(159, again)
    return cpu.claim(words, lambda a, b: a + b, modulus=2**128 - 159, **fields)


@pytest.mark.parametrize("method", [Cpu.rows, Cpu.karatsuba])
@pytest.mark.parametrize("bits", [8, 32])
def test_the_dropped_carries_of_a_product_are_proved_zero(method, bits):
    verdict = decide(product(method, bits, 4)[0])
    assert isinstance(verdict, Proved)
    assert verdict.lemmas
    assert not verdict.used_solver


def test_a_second_fold_cannot_overflow():
    assert decide(folded_sum(again=True)) == Proved(lemmas=1)


def test_a_carry_that_random_operands_never_set_is_still_needed():
    verdict = decide(folded_sum(again=False))
    assert isinstance(verdict, Undecided)
    # The last step of the second chain.
    assert verdict.address == 8
    assert [node.address for node in verdict.suspects] == [8]


def test_the_result_must_be_below_its_bound():
    assert isinstance(decide(folded_sum(again=True, bound=2**128)), Proved)
    assert "bound" in decide(folded_sum(again=True, bound=2**128 - 1)).reason


def test_without_the_solver_the_reason_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(type(solver.Z3), "version", lambda self: None)
    assert solver.Z3.install in decide(folded_sum(again=False)).reason


def test_the_deadline_is_kept():
    assert "out of time" in decide(folded_sum(again=True), time.monotonic() - 1).reason


@pytest.mark.slow
@pytest.mark.parametrize("method", [Cpu.rows, Cpu.karatsuba])
def test_whatever_is_proved_of_small_words_holds_for_every_input(method):
    proved = []
    for lost in range(product(method, 2, 2)[1].carries + 1):
        claim, _ = product(method, 2, 2, lost)
        proved.append(isinstance(decide(claim), Proved))
        if proved[-1]:
            for words in itertools.product(range(4), repeat=4):
                assert claim.holds_for(dict(zip(claim.circuit.inputs, words, strict=True)))
    assert proved[0]
    assert not all(proved)
