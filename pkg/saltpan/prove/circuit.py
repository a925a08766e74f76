"""A straight-line program over unbounded integers, which is what a kernel's code comes to.

A value is an `int` or a `Node`. Nodes take Python's operators with the meaning that those have for
integers, so `divmod(a + b + carry, 256)` is an addition, whether or not its operands are known.
Each operator returns a value that is equal to its result for every input. It also simplifies, so
that a carry that was put away in a register, or made into a mask, is the same node when it is used.
"""

import enum
from collections.abc import Iterable, Mapping
from typing import NoReturn, TypeAlias

Value: TypeAlias = "Node | int"


class Kind(enum.Enum):
    # Any integer from `low` to `high`.
    INPUT = enum.auto()
    # `constant`, plus each operand times its weight. An operand is itself a sum only if its range
    # is narrower than its terms show, as that of an exclusive or is.
    SUM = enum.auto()
    PRODUCT = enum.auto()
    # floor(x / 2^constant). Its one operand x is never negative, and its own `low` is 0.
    QUOTIENT = enum.auto()
    # x mod 2^constant. Its operands are x and the QUOTIENT q, so it equals x - 2^constant q.
    REMAINDER = enum.auto()
    # The bitwise AND of two operands, which are never negative.
    AND = enum.auto()


class Node:
    """A value from `low` to `high`, inclusive. Its operands are nodes with a lower `index`."""

    __slots__ = (
        *("address", "circuit", "constant", "high", "index", "is_open"),
        *("kind", "low", "name", "operands", "weights"),
    )

    def __init__(
        self,
        circuit: "Circuit",
        kind: Kind,
        operands: tuple["Node", ...],
        weights: tuple[int, ...],
        constant: int,
        low: int,
        high: int,
    ) -> None:
        self.circuit, self.index, self.kind = circuit, len(circuit.nodes), kind
        self.operands, self.weights, self.constant = operands, weights, constant
        self.low, self.high = low, high
        # That of the instruction that first needed it.
        self.address = circuit.address
        # Only an input has one.
        self.name = ""
        # Whether it is a sum whose terms give its range, so that they can stand in for it.
        self.is_open = False
        circuit.nodes.append(self)

    def __repr__(self) -> str:
        return self.name or f"{self.kind.name.lower()}{self.index}"

    def __bool__(self) -> NoReturn:
        raise TypeError("a node is neither true nor false")

    def __add__(self, other: Value) -> Value:
        return linear(((1, self), (1, other)))

    def __sub__(self, other: Value) -> Value:
        return linear(((1, self), (-1, other)))

    def __rsub__(self, other: int) -> Value:
        return linear(((-1, self),), other)

    def __neg__(self) -> Value:
        return linear(((-1, self),))

    def __mul__(self, other: Value) -> Value:
        return linear(((other, self),)) if isinstance(other, int) else _product(self, other)

    def __lshift__(self, bits: int) -> Value:
        return self * (1 << bits)

    def __rshift__(self, bits: int) -> Value:
        return split(self, bits)[0]

    def __divmod__(self, power: int) -> tuple[Value, Value]:
        if power.bit_count() != 1 or power < 0:
            raise ValueError(f"{power} is not a power of 2")
        return split(self, power.bit_length() - 1)

    def __mod__(self, power: int) -> Value:
        return divmod(self, power)[1]

    def __and__(self, other: Value) -> Value:
        return _bitwise(self, other, 0, 1)

    def __or__(self, other: Value) -> Value:
        return _bitwise(self, other, 1, -1)

    def __xor__(self, other: Value) -> Value:
        return _xor(self, other)

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__


class Circuit:
    """The nodes, in order. Asking twice for the same one gives the same object."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        # That of the instruction that is running.
        self.address: int | None = None
        self._made: dict[tuple[object, ...], Node] = {}
        # For a node that is the exclusive or of two values, those two.
        self.xors: dict[Node, tuple[Value, Value]] = {}

    def input(self, name: str, high: int, low: int = 0) -> Node:
        """A new unknown."""
        node = Node(self, Kind.INPUT, (), (), 0, low, high)
        node.name = name
        return node

    @property
    def inputs(self) -> list[Node]:
        return [node for node in self.nodes if node.kind is Kind.INPUT]

    def node(
        self,
        kind: Kind,
        operands: tuple[Node, ...],
        weights: tuple[int, ...],
        constant: int,
        low: int,
        high: int,
    ) -> Node:
        key = (kind._value_, operands, weights, constant, low, high)
        found = self._made.get(key)
        if found is None:
            found = self._made[key] = Node(self, kind, operands, weights, constant, low, high)
        return found

    def keep(self, values: Iterable[Value]) -> None:
        """Drops every node that these values do not depend on, and numbers the rest again."""
        needed = {value for value in values if isinstance(value, Node)}
        for node in reversed(self.nodes):
            if node in needed:
                needed.update(node.operands)
        self.nodes = [node for node in self.nodes if node in needed]
        self._made = {key: node for key, node in self._made.items() if node in needed}
        self.xors = {}
        for index, node in enumerate(self.nodes):
            node.index = index

    def evaluate(self, inputs: Mapping[Node, int], values: list[int] | None = None) -> list[int]:
        """Returns each node's value, by its index. An input that is not given takes its least.

        `values` may have those of the first nodes, and is then extended.
        """
        values = [] if values is None else values
        for node in self.nodes[len(values) :]:
            given = [values[operand.index] for operand in node.operands]
            if node.kind is Kind.SUM:
                value = node.constant + sum(map(int.__mul__, node.weights, given))
            elif node.kind is Kind.QUOTIENT:
                value = given[0] >> node.constant
            elif node.kind is Kind.REMAINDER:
                value = given[0] % (1 << node.constant)
            elif node.kind is Kind.PRODUCT:
                value = given[0] * given[1]
            elif node.kind is Kind.AND:
                value = given[0] & given[1]
            else:
                value = inputs.get(node, node.low)
            assert node.low <= value <= node.high, f"{node} is {value}, which is out of its range"
            values.append(value)
        return values


def value_of(value: Value, values: list[int]) -> int:
    """Looks a value up in what `Circuit.evaluate` returned."""
    return value if isinstance(value, int) else values[value.index]


def bounds(value: Value) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else (value.low, value.high)


def linear(terms: Iterable[tuple[int, Value]], constant: int = 0) -> Value:
    """The constant, plus each value times the weight before it."""
    total: dict[Node, int] = {}
    for weight, value in terms:
        if isinstance(value, int):
            constant += weight * value
        elif value.is_open:
            constant += weight * value.constant
            for inner, node in zip(value.weights, value.operands, strict=True):
                total[node] = total.get(node, 0) + weight * inner
        else:
            total[value] = total.get(value, 0) + weight
    nodes = sorted((node for node in total if total[node]), key=lambda node: node.index)
    if not nodes:
        return constant
    weights = tuple([total[node] for node in nodes])
    if weights == (1,) and not constant:
        return nodes[0]
    low, high = _range(zip(weights, nodes, strict=True), constant)
    made = nodes[0].circuit.node(Kind.SUM, tuple(nodes), weights, constant, low, high)
    made.is_open = True
    return made


def join(parts: Iterable[Value], bits: int) -> Value:
    """The number whose digits of so many bits these are, starting from the least significant."""
    return linear((1 << bits * place, part) for place, part in enumerate(parts))


def signed(value: Value, bits: int) -> Value:
    """What a word of so many bits means in two's complement."""
    sign, rest = split(value, bits - 1)
    return linear(((1, rest), (-1 << bits - 1, sign)))


def select(bit: Value, if_set: Value, if_clear: Value) -> Value:
    """One of two values, by a `bit` that is 0 or 1."""
    assert set(bounds(bit)) <= {0, 1}
    lows, highs = zip(bounds(if_set), bounds(if_clear), strict=True)
    return narrowed(if_clear + bit * (if_set - if_clear), min(lows), max(highs))


def is_zero(value: Value) -> Value:
    """1 if a value that is never negative is 0, and otherwise 0."""
    low, high = bounds(value)
    assert low >= 0
    return -(value - 1 >> high.bit_length())


def split(value: Value, bits: int) -> tuple[Value, Value]:
    """The quotient and the remainder by 2^bits."""
    if isinstance(value, int):
        return divmod(value, 1 << bits)
    if not bits:
        return value, 0
    if value.low >> bits == value.high >> bits:
        whole = value.low >> bits
        return whole, value - (whole << bits) if whole else value
    if choice := _as_choice(value):
        bit, if_set, if_clear = choice
        (q1, r1), (q0, r0) = divmod(if_set, 1 << bits), divmod(if_clear, 1 << bits)
        return linear(((q1 - q0, bit),), q0), linear(((r1 - r0, bit),), r0)
    terms, constant = _terms(value)
    # If it is 2^j A + B with 0 <= B < 2^j, then B is all in the remainder, and only A is divided.
    for j in sorted({min(_zeros(w), bits) for w, _ in terms if not w & 1}, reverse=True):
        lower = [(w, node) for w, node in terms if w % (1 << j)]
        low, high = _range(lower, constant)
        if low >> j == high >> j:
            upper = linear(((w >> j, node) for w, node in terms if not w % (1 << j)), low >> j)
            quotient, remainder = split(upper, bits - j)
            return quotient, linear((*lower, (1 << j, remainder)), constant - (low >> j << j))
    # Multiples of 2^bits go straight to the quotient, and so does what makes the rest start at 0.
    lower = [(w, node) for w, node in terms if w % (1 << bits)]
    upper_terms = [(w >> bits, node) for w, node in terms if not w % (1 << bits)]
    whole = _range(lower, constant)[0] >> bits
    rest = linear(lower, constant - (whole << bits)) if whole or upper_terms else value
    assert isinstance(rest, Node)
    carry = value.circuit.node(Kind.QUOTIENT, (rest,), (), bits, 0, rest.high >> bits)
    remainder = value.circuit.node(Kind.REMAINDER, (rest, carry), (), bits, 0, (1 << bits) - 1)
    return carry if rest is value else linear((*upper_terms, (1, carry)), whole), remainder


def _terms(value: Node) -> tuple[list[tuple[int, Node]], int]:
    if value.is_open:
        return list(zip(value.weights, value.operands, strict=True)), value.constant
    return [(1, value)], 0


def _range(terms: Iterable[tuple[int, Node]], constant: int) -> tuple[int, int]:
    low = high = constant
    for weight, node in terms:
        low += weight * (node.low if weight > 0 else node.high)
        high += weight * (node.high if weight > 0 else node.low)
    return low, high


def _zeros(number: int) -> int:
    """How many times 2 divides a number that is not 0."""
    return (number & -number).bit_length() - 1


def with_range(value: Value, low: int, high: int) -> Value:
    """The same value, which the caller knows to be in this range, as a node that says so."""
    if isinstance(value, int) or low <= value.low <= value.high <= high:
        return value
    terms, constant = _terms(value)
    weights, operands = zip(*terms, strict=True)
    low, high = max(low, value.low), min(high, value.high)
    return value.circuit.node(Kind.SUM, operands, weights, constant, low, high)


def narrowed(value: Value, low: int, high: int) -> Value:
    """As `with_range`, but only for an open sum: another node is simpler as it is."""
    return with_range(value, low, high) if isinstance(value, Node) and value.is_open else value


def _as_choice(value: Node) -> tuple[Node, int, int] | None:
    """If one bit decides the value: that bit, and the value when it is set and when it is clear."""
    if value.is_open and len(value.operands) == 1:
        bit, weight, constant = value.operands[0], value.weights[0], value.constant
    else:
        bit, weight, constant = value, 1, 0
    return (bit, constant + weight, constant) if (bit.low, bit.high) == (0, 1) else None


def _product(a: Node, b: Node) -> Value:
    for one, other in ((a, b), (b, a)):
        if one.is_open and len(one.operands) == 1 and not one.constant:
            return one.operands[0] * other * one.weights[0]
    for one, other in ((a, b), (b, a)):
        if (choice := _as_choice(one)) and (second := _as_choice(other)) and choice[0] is second[0]:
            return select(choice[0], choice[1] * second[1], choice[2] * second[2])
    ends = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    operands = (a, b) if a.index <= b.index else (b, a)
    return a.circuit.node(Kind.PRODUCT, operands, (), 0, min(ends), max(ends))


def _bitwise(a: Node, b: Value, each: int, both: int) -> Value:
    """each (a + b) + both (a AND b), which gives AND, OR and XOR. Neither may be negative."""
    assert min(a.low, *bounds(b)) >= 0
    if isinstance(b, Node) and (masks := _as_masks(a, b)):
        ones, x, y = masks
        return ones * narrowed(linear(((each, x), (each, y), (both, x * y))), 0, 1)
    highs = a.high, bounds(b)[1]
    high = min(sum(highs), (1 << max(highs).bit_length()) - 1) if each else min(highs)
    return narrowed(linear(((each, a), (each, b), (both, _and(a, b)))), 0, high)


def _xor(a: Node, b: Value) -> Value:
    """x ^ (mask & (x ^ y)) is how code selects a value, so that becomes a `select`."""
    xors = a.circuit.xors
    for one, other in ((a, b), (b, a)):
        if isinstance(other, Node) and other.kind is Kind.PRODUCT:
            for bit, masked in (other.operands, other.operands[::-1]):
                if (bit.low, bit.high) == (0, 1) and (pair := xors.get(masked)) and one in pair:
                    return select(bit, pair[1] if pair[0] == one else pair[0], one)
        elif isinstance(other, Node) and (pair := xors.get(other)) and one in pair:
            return pair[1] if pair[0] == one else pair[0]
    result = _bitwise(a, b, 1, -2)
    if isinstance(result, Node) and result is not a and result is not b:
        xors.setdefault(result, (a, b))
    return result


def _as_masks(a: Node, b: Node) -> tuple[int, Value, Value] | None:
    """If each is 0 or one and the same number: that number, and the bit that multiplies it."""
    bits: list[Value] = []
    for value in (a, b):
        choice = _as_choice(value)
        if not choice or {choice[1], choice[2]} != {0, a.high}:
            return None
        bits.append(choice[0] if choice[1] else 1 - choice[0])
    return a.high, bits[0], bits[1]


def _and(a: Node, b: Value) -> Value:
    if isinstance(b, int):
        # The lowest run of ones in b, then the others.
        if not b:
            return 0
        start = _zeros(b)
        length = _zeros((b >> start) + 1)
        run = split(a >> start, length)[1] << start
        return run + _and(a, b >> start + length << start + length)
    if a is b:
        return a
    for one, other in ((a, b), (b, a)):
        terms, constant = _terms(one)
        if not any(w % (1 << other.high.bit_length()) for w in (constant, *(w for w, _ in terms))):
            return 0
    for one, other in ((a, b), (b, a)):
        if choice := _as_choice(one):
            bit, if_set, if_clear = choice
            with_set, with_clear = _and(other, if_set), _and(other, if_clear)
            return with_clear + bit * with_set - bit * with_clear
    operands = (a, b) if a.index <= b.index else (b, a)
    return a.circuit.node(Kind.AND, operands, (), 0, 0, min(a.high, b.high))
