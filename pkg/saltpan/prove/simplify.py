"""Takes a claim's circuit through the checker node by node, and proves what it can on the way.

Afterwards a carry that was found by comparison is the carry itself, a small negative number is no
longer a large word, and a carry that the code drops has a lemma that gives its value.
"""

from saltpan.prove import shape
from saltpan.prove.circuit import Circuit, Kind, Node, Value, bounds, linear, split
from saltpan.prove.guesses import Guesses
from saltpan.prove.polynomial import combined, difference, polynomial
from saltpan.prove.rewriting import Knowledge, expanded
from saltpan.prove.sums import Sums

# A sum of carries has a range no wider than this.
_FEW = 8


class Simplifier:
    def __init__(self, known: Knowledge, source: Circuit) -> None:
        self._known, self._checker, self._source = known, known.checker, source
        self._sums = Sums(known)
        self._guesses = Guesses(known, self._sums)
        self._dropped = shape.dropped_carries(source)
        self._passing = shape.passing_carries(source, self._dropped)
        self._halved = shape.halved_words(source)

    def run(self) -> None:
        checker = self._checker
        for node in shape.in_order(self._source):
            self._known.watch_clock()
            checker.circuit.address = node.address
            if node.kind is Kind.QUOTIENT:
                self._divide(node)
                continue
            if node.kind is Kind.AND:
                for operand in node.operands:
                    self._restate(operand, self._guesses.as_choice(checker.image(operand)))
            checker.copy(node)
            if node.kind is Kind.PRODUCT:
                self._study_product(node)
            elif node.kind is Kind.SUM:
                self._note_wrap(checker.image(node))

    def _restate(self, node: Node, value: Value) -> None:
        if value is not self._checker.image(node):
            error = difference(self._checker.image(node), value)
            self._checker.restate(node, value, expanded(self._known, error).steps)

    def _study_product(self, node: Node) -> None:
        images = [self._checker.image(operand) for operand in node.operands]
        if all(operand in self._halved for operand in node.operands):
            # Write a product of whole words in the same terms as the products of their halves.
            parts = []
            for operand, image in zip(node.operands, images, strict=True):
                high, low = split(image, self._halved[operand])
                parts.append([(1, low), (1 << self._halved[operand], high)])
            self._restate(node, linear((v * w, x * y) for v, x in parts[0] for w, y in parts[1]))
        for word, other in (images, images[::-1]):
            if isinstance(word, Node) and word.kind is Kind.REMAINDER and isinstance(other, Node):
                self._guesses.study_product(word, other)

    def _note_wrap(self, total: Value) -> None:
        """To flip a word's top bit is to add it and lose the carry, which is a product of bits."""
        if isinstance(total, Node) and total.kind is Kind.SUM and not total.is_open:
            for weight, node in zip(total.weights, total.operands, strict=True):
                if abs(weight) == total.high + 1 > 2 and node.kind is Kind.PRODUCT:
                    self._known.wraps[node.index] = total.index

    def _divide(self, node: Node) -> None:
        sums, guesses = self._sums, self._guesses
        bits, dropped, passing = node.constant, node in self._dropped, node in self._passing
        dividend = polynomial(self._checker.image(node.operands[0]))
        unwrapped = sums.unwrapped(dividend, bits, dropped)
        cancelled = sums.cancelled(unwrapped, bits, dropped)
        terms = unwrapped if cancelled is None else cancelled
        rest = sums.reduced(terms, bits, dropped)
        sums.note_division(rest, bits)

        count = len(self._checker.circuit.nodes)
        carry, remainder = self._split(sums.value(rest), bits, passing)
        for _, quotient in shape.terms_of(carry):
            is_new = quotient.kind is Kind.QUOTIENT and quotient.index >= count
            if is_new and not (passing and quotient in self._known.signs):
                guesses.study_quotient(quotient, dropped, cancelled is not None)
        multiple = {m: c >> bits for m, c in combined((1, terms), (-1, rest)).items()}
        whole = sums.value(multiple) + guesses.with_values(carry)
        remainder = guesses.with_values(remainder)
        error = combined(
            (1, dividend), (-1, polynomial(remainder)), (-1 << bits, polynomial(whole))
        )
        self._checker.divide(node, whole, remainder, expanded(self._known, error).steps)

    def _split(self, value: Value, bits: int, passing: bool) -> tuple[Value, Value]:
        """Divides a value. A small one gets one sign bit, whatever the size of its word."""
        low, high = bounds(value)
        if not passing and (_is_small_and_signed(value, bits) or 1 < high - low <= _FEW):
            value = self._guesses.as_choice(value)
        if not _is_small_and_signed(value, bits):
            return split(value, bits)
        whole = bounds(value)[1] >> bits
        low, high = bounds(value := value - (whole << bits))
        size = min(bits, max(~low, high).bit_length())
        sign, rest = split(value, size)
        self._known.signs.update(node for _, node in shape.terms_of(sign))
        return sign + whole, rest - sign * ((1 << bits) - (1 << size))


def _is_small_and_signed(value: Value, bits: int) -> bool:
    """Whether it has several values, which lie on both sides of a multiple of 2^bits, near it."""
    low, high = bounds(value)
    crosses = low >> bits != high >> bits
    return crosses and high - low < 3 << bits >> 2 and not shape.is_choice(value)
