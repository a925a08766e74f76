"""Makes the record of a user's operation from its signature and its reference.

What a built-in record states is here found by calling the reference: whether it rejects, which
inputs it accepts, and which input holds a tag.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from saltpan.catalog.common import generic_corners
from saltpan.catalog.common.arbitrary import filler
from saltpan.catalog.common.messages import flipped
from saltpan.catalog.common.random_cases import LONGEST_MESSAGE
from saltpan.model.definition import Provenance
from saltpan.model.operation import Aim, Case, Operation, call, numbered, result_of
from saltpan.model.signature import SHORT_MESSAGE, Inputs, Signature, as_bytes, assignments

# Tried in turn for each free length, until some are accepted together.
_LENGTHS = (SHORT_MESSAGE, 64, 32, 16, 12, 8, 1)
_BLOCKS = (1, 4, 8, 16, 32, 64)
_MOST_SHAPES = 400
_DRAWS = 32
_NEAR_MISSES = 16
_REPEATED = 8


class Unfit(ValueError):
    """Nothing can be checked against this reference. `key` is that of the definition at fault."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def _near_miss(name: str, inputs: Inputs, index: int) -> Inputs:
    """Changes the first byte for index 0, the last for 1, and so on inwards from both ends."""
    byte = ~(index // 2 % 8) if index % 2 else index // 2 % 8
    return flipped(inputs, name, 8 * byte) if inputs[name] else inputs


class _Behaviour:
    def __init__(
        self,
        signature: Signature,
        reference: Callable[..., bytes],
        valid: Callable[[Inputs], Inputs] | None,
    ) -> None:
        self._signature, self._reference, self._valid = signature, reference, valid

    def accepts(self, inputs: Inputs) -> bool:
        return result_of(self._reference, inputs) is not None

    def drawn(self, label: str, lengths: Mapping[str, int]) -> Inputs:
        return self._signature.make_inputs(lengths, lambda name, n: filler(f"{label} {name}", n))

    def mended(self, inputs: Inputs) -> Inputs:
        """The inputs, after `valid` if there is one and they need it."""
        return self._valid(inputs) if self._valid and not self.accepts(inputs) else dict(inputs)

    def _redrawn(self, inputs: Inputs) -> Iterator[Inputs]:
        """Others of the same lengths. The public ones change last, as timing trials share those."""
        signature = self._signature
        if not signature.fits(inputs, LONGEST_MESSAGE):
            signature = Signature(*(item for item in signature.inputs if item.size))
        label = filler(str([as_bytes(value)[:64] for value in inputs.values()]), 8).hex()
        secret = [item.name for item in signature.inputs if item.secret]
        every = [item.name for item in signature.inputs]
        for names in filter(None, (secret, every)):
            for turn in range(_DRAWS):
                fresh = self.drawn(f"{label} {turn}", self._signature.lengths(inputs))
                yield inputs | {name: fresh[name] for name in names}

    def consistent(self, inputs: Inputs) -> Inputs:
        """Accepted inputs of the same lengths, if any can be found; or else these."""
        if self._valid or self.accepts(inputs):
            return self.mended(inputs)
        return next(filter(self.accepts, self._redrawn(inputs)), dict(inputs))

    @functools.cached_property
    def usual(self) -> Inputs:
        """Accepted inputs with no pattern, of which the corner cases each change a part."""
        names = self._signature.free_lengths
        shapes = itertools.chain(
            ((length,) * len(names) for length in _LENGTHS),
            itertools.product(_LENGTHS, repeat=len(names)),
        )
        for shape in dict.fromkeys(itertools.islice(shapes, _MOST_SHAPES)):
            inputs = self.consistent(self.drawn("usual", dict(zip(names, shape, strict=True))))
            if self.accepts(inputs):
                return inputs
        if self._valid:
            raise Unfit("valid", "the reference rejects all the inputs that it returns")
        raise Unfit(
            "spec",
            "it rejects all the random inputs that were tried, so code that always rejects would"
            " pass. If the inputs must belong together, as a tag does with its message, give"
            " `valid`: a function that makes them so",
        )

    def _arbitrary(self) -> Iterator[Inputs]:
        lengths = self._signature.lengths(self.usual)
        return (self.drawn(f"arbitrary {turn}", lengths) for turn in range(_DRAWS // 2))

    def _derived(self) -> Iterator[Aim]:
        for make in (generic_corners.extremes, generic_corners.lengths, generic_corners.values):
            yield from make(self._signature, self.usual)

    def require_repeatable(self) -> None:
        derived = (inputs for _, _, inputs in itertools.islice(self._derived(), _REPEATED))
        for inputs in (self.usual, *derived, self.usual):
            if result_of(self._reference, inputs) != call(self._reference, inputs):
                cause = f"it gave two different results for {' '.join(assignments(inputs))}"
                raise Unfit("spec", f"{cause}. Make any random bytes an input")

    def ever_rejects(self) -> bool:
        derived = (inputs for _, _, inputs in self._derived())
        return not all(map(self.accepts, itertools.chain(self._arbitrary(), derived)))

    @functools.cached_property
    def tag(self) -> str | None:
        """The input that `valid` sets, if every near miss of it is rejected."""
        raw = next(itertools.filterfalse(self.accepts, self._arbitrary()), None)
        if not self._valid or raw is None or not self.accepts(good := self.mended(raw)):
            return None
        for name in (item.name for item in self._signature.byte_inputs[::-1]):
            misses = (_near_miss(name, good, index) for index in range(_NEAR_MISSES))
            if good[name] != raw[name] and not any(map(self.accepts, misses)):
                return name
        return None

    def require_same_plaintext(self) -> None:
        """The search for plaintext after a rejection mends a forgery, to learn what it held."""
        assert self.tag
        forgeries = (_near_miss(self.tag, self.usual, index) for index in (0, 1))
        if self.usual not in map(self.mended, forgeries):
            cause = f"it must correct only the tag in {self.tag}, and keep the ciphertext as it is"
            raise Unfit("valid", cause)

    def _aims(self, can_reject: bool) -> Iterator[Aim]:
        yield "usual", "inputs with no pattern", self.usual
        for family, comment, inputs in self._derived():
            if (mended := self.mended(inputs)) != inputs:
                yield family, f"{comment}, before `valid`", mended
            # A family has one verdict, so that a sample of the families has both.
            yield family if self.accepts(inputs) else f"{family}-rejected", comment, inputs
        if self.tag:
            for index in range(_NEAR_MISSES):
                comment = f"one bit of {self.tag} is wrong"
                yield "forged", comment, _near_miss(self.tag, self.usual, index)
        elif can_reject:
            for inputs in itertools.filterfalse(self.accepts, self._arbitrary()):
                yield "rejected", "inputs with no pattern", inputs
            yield from generic_corners.range_edges(self._signature, self.usual, self.accepts)

    def corner_cases(self, can_reject: bool) -> list[Case]:
        distinct: dict[tuple[object, ...], Aim] = {}
        for aim in self._aims(can_reject):
            distinct.setdefault(tuple(aim[2].values()), aim)
        return numbered(distinct.values())

    def _takes(self, lengths: Mapping[str, int]) -> bool:
        return self.accepts(self.consistent(self.drawn("lengths", lengths)))

    def usable_lengths(self, lengths: dict[str, int]) -> dict[str, int]:
        """Each length as it is, or cut to whole blocks, or else the usual: the first that works."""
        usable = self._signature.lengths(self.usual)
        for name, length in lengths.items():
            choices = dict.fromkeys(length - length % block for block in _BLOCKS)
            tried = (usable | {name: each} for each in choices if each or not length)
            usable = next(filter(self._takes, tried), usable)
        return usable

    def bench_lengths(self, main_length: int) -> dict[str, int]:
        """The lengths for figures: the customary ones if those are accepted, or else the usual."""
        signature, usual = self._signature, self._signature.lengths(self.usual)
        if not (main := signature.main_length):
            return {}
        longest = {main: main_length + signature.overhead(main)}
        for lengths in (dict.fromkeys(usual, 0) | longest, usual | longest):
            if self._takes(lengths):
                return signature.lengths(self.drawn("lengths", lengths))
        return usual


def defined_operation(
    name: str,
    signature: Signature,
    reference: Callable[..., bytes],
    provenance: Provenance,
    valid: Callable[[Inputs], Inputs] | None = None,
    rejects: bool = False,
    slow: bool = False,
) -> Operation:
    """`rejects` says that it can, even if no trial shows it. Raises Unfit."""
    behaviour = _Behaviour(signature, reference, valid)
    behaviour.require_repeatable()
    can_reject = rejects or behaviour.ever_rejects()
    has_result = any(output.size or output.follows for output in signature.outputs)
    if not has_result and not behaviour.ever_rejects():
        cause = "is empty, and the reference rejected no input, so any code would pass"
        raise Unfit("result", cause)
    tag = behaviour.tag
    operation = Operation(
        name,
        signature,
        "",
        reference,
        functools.partial(behaviour.corner_cases, can_reject),
        make_consistent=behaviour.consistent if can_reject else dict,
        usable_lengths=behaviour.usable_lengths if can_reject else dict,
        detects_forgery=bool(tag),
        validates=can_reject and not tag,
        near_miss=functools.partial(_near_miss, tag) if tag else None,
        slow=slow,
        may_overlap=tuple(item.name for item in signature.byte_inputs if has_result),
        provenance=provenance,
    )
    if operation.opens:
        behaviour.require_same_plaintext()
    lengths = behaviour.bench_lengths(operation.bench_bytes)
    if main := signature.main_length:
        message = max(0, lengths.pop(main) - signature.overhead(main))
        operation = replace(operation, bench_bytes=message, bench_lengths=lengths)
    return operation
