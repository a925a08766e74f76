"""An operation, and the cases that it is tried on."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from saltpan._errors import Rejected
from saltpan.model.call import Call
from saltpan.model.contract import Contract
from saltpan.model.definition import Provenance
from saltpan.model.nonce import Nonce
from saltpan.model.signature import Input, Inputs, Integer, IntegerOutput, Signature, as_bytes
from saltpan.model.stream import Stream
from saltpan.spec._encoding import decode, pieces

# The outputs joined in order, or None for "rejected".
Result = bytes | None
# The rule that a manifest must name if its code reduces a scalar that is out of range.
REDUCE_SCALAR = "reduce-scalar"


def show(result: Result) -> str:
    return "rejected" if result is None else result.hex()


def in_words(shown: str | None) -> str:
    """The text for a shown result. An empty one, as from a verification, is put in words."""
    return "no result" if shown is None else shown or "accepted, with an empty result"


@dataclass(frozen=True)
class Case:
    id: str
    inputs: Inputs
    # What the case aims at.
    comment: str = ""
    # The results that a vector file allows. When empty, the specification alone decides.
    stated: tuple[Result, ...] = ()
    # Where those results come from.
    source: str = ""
    # Its file and line.
    place: str = field(default="", compare=False)

    @property
    def caption(self) -> str:
        return f"{self.id}: {self.comment}" if self.comment else self.id

    @property
    def family(self) -> str:
        """A corner case's id, without the number at its end."""
        return self.id.rpartition("-")[0]


# A case's family, what it aims at, and its inputs.
Aim = tuple[str, str, Inputs]


def numbered(aims: Iterable[Aim]) -> list[Case]:
    counts: Counter[str] = Counter()
    cases = []
    for family, comment, inputs in aims:
        counts[family] += 1
        cases.append(Case(f"{family}-{counts[family]}", inputs, comment))
    return cases


@dataclass(frozen=True)
class Rule:
    """One accepted way to treat the inputs on which implementations differ."""

    name: str
    summary: str
    # Functions like the specification. The rule allows the result of any of them.
    variants: tuple[Callable[..., bytes], ...]
    # The same by code that we did not write, if the rule gives outputs that ours does not.
    reference: Callable[..., bytes] | None = None
    # If set, it judges a result for some inputs, and the variants only give a vector's answer.
    allows: Callable[[Inputs, Result], bool] | None = None


@dataclass(frozen=True)
class Operation:
    name: str
    signature: Signature
    # How our library is called. A string is C statements that use the parameters' names and their
    # NAME_len, and set `status` if they can reject.
    call: Call | str
    # These take the inputs by name, and raise Rejected or return the result.
    specification: Callable[..., bytes]
    corner_cases: Callable[[], Sequence[Case]]
    references: Mapping[str, Callable[..., bytes]] = field(default_factory=dict)
    # For reading others' files: what the output is, and other names for the algorithm.
    gives: str = "output"
    known_as: tuple[str, ...] = ()
    # Turns arbitrary inputs into ones that belong together, with the same lengths.
    make_consistent: Callable[[Inputs], Inputs] = dict
    # Turns free lengths into ones that it accepts, if it takes only some, as a block mode does.
    usable_lengths: Callable[[dict[str, int]], dict[str, int]] = dict
    # Whether it is there to reject inputs that do not belong together.
    detects_forgery: bool = False
    # Whether it rejects a key that is out of range or invalid.
    validates: bool = False
    # Makes the nth forgery of consistent inputs, for code that stops at the first wrong byte.
    near_miss: Callable[[Inputs, int], Inputs] | None = None
    # If others' code may give another answer than the specification, which is the first of these.
    rules: tuple[Rule, ...] = ()
    # If others' code may reduce a scalar in place of refusing it: returns the inputs so reduced.
    reduced: Callable[[Inputs], Inputs] | None = None
    # Of a signer, if others' code may choose another nonce. The last rule then allows any.
    nonce: Nonce | None = None
    # Whether code with no status rejects by giving an all-zero output.
    zero_or_rejected: bool = False
    # Kernels are internal.
    kernel: bool = False
    # Of a kernel that assembly may replace.
    contract: Contract | None = None
    # Whether it takes millions of cycles, so that a simulator runs only a sample of its cases.
    slow: bool = False
    # Of every buffer, in bytes.
    alignment: int = 1
    # The inputs that the first output may be the same buffer as. For another output, an entry has
    # the form "OUTPUT:INPUT".
    may_overlap: tuple[str, ...] = ()
    # If set, outputs are little-endian numbers that are compared modulo this.
    modulus: int | None = None
    # The size of each of those numbers, if an output has several.
    element_size: int | None = None
    # Its figures are the mean of `bench_runs` runs with a main length of `bench_bytes`. Any other
    # free length is 0, unless `bench_lengths` or `bench_inputs` has it.
    bench_bytes: int = 1024
    bench_runs: int = 1
    bench_lengths: Mapping[str, int] = field(default_factory=dict)
    # The inputs on which the work depends, as its figures have them.
    bench_inputs: Mapping[str, bytes | int] = field(default_factory=dict)
    # How our library takes the message in pieces, if it can.
    stream: Stream | None = None
    # Whether a program built from this record calls the code's stream, and not its single call.
    streamed: bool = False
    # Of one that a manifest or another package defines. Our library does not have it.
    provenance: Provenance | None = None

    def __post_init__(self) -> None:
        # The plan, each timing job and the report all ask for them.
        object.__setattr__(self, "corner_cases", functools.cache(self.corner_cases))
        outputs = [o.name for o in self.signature.outputs if not isinstance(o, IntegerOutput)]
        inputs = [item.name for item in self.signature.byte_inputs]
        for overlap in self.may_overlap:
            output, name = self.overlapping(overlap)
            if output not in outputs or name not in inputs:
                raise ValueError(f"{self.name} has no buffers {output} and {name} to overlap")

    @property
    def inputs(self) -> tuple[Input | Integer, ...]:
        return self.signature.inputs

    @property
    def cycle_limit(self) -> int:
        """The cycles after which a run counts as a hang.

        On AVR, TweetNaCl takes 535 million for X25519, and 1,800 million to verify.
        """
        if self.slow:
            return 4_000_000_000 if self.detects_forgery else 2_000_000_000
        return 5_000_000 if self.kernel else 500_000_000

    @property
    def can_reject(self) -> bool:
        return self.detects_forgery or self.validates or self.has_limit or bool(self.rules)

    @property
    def has_limit(self) -> bool:
        """Whether it rejects an integer that is too great."""
        return any(item.limit is not None for item in self.signature.integers)

    @property
    def opens(self) -> bool:
        """Whether it gives a message that must stay secret unless the input is authentic."""
        return self.detects_forgery and any(o.follows and o.secret for o in self.signature.outputs)

    def in_pieces(self) -> "Operation":
        return replace(self, streamed=True)

    @property
    def rule_names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    def overlapping(self, overlap: str) -> tuple[str, str]:
        """The names of the output and the input that an entry of `may_overlap` stands for."""
        output, _, name = overlap.rpartition(":")
        return output or self.signature.outputs[0].name, name

    @property
    def in_place(self) -> str | None:
        """The entry of `may_overlap` that puts an output on the message whose length it follows."""
        main = self.signature.main_length
        pairs = [(o.name, main) for o in self.signature.outputs if main and o.follows == main]
        return next((each for each in self.may_overlap if self.overlapping(each) in pairs), None)

    def checked(
        self, inputs: Mapping[str, object], random_bytes: Callable[[int], bytes] | None = None
    ) -> Inputs:
        """The inputs in the signature's order. Raises TypeError or ValueError.

        `random_bytes(size)` supplies an input that is missing and is `random_if_omitted`.
        """
        names = [item.name for item in self.inputs]
        if list(inputs) != names:
            inputs = dict(inputs)
            for item in self.signature.byte_inputs:
                if random_bytes and item.random_if_omitted and item.name not in inputs:
                    inputs[item.name] = random_bytes(item.size or 0)
            faults = [f"{name} is missing" for name in names if name not in inputs]
            faults += [f"{name!r} is not one of them" for name in inputs if name not in names]
            if faults:
                raise TypeError(f"{self.name} takes {', '.join(names)}: {'; '.join(faults)}")
        return {item.name: item.checked(inputs[item.name]) for item in self.inputs}

    def answers(self, inputs: Inputs) -> dict[str, list[Result]]:
        """The results that each rule allows."""
        return {rule.name: [result_of(f, inputs) for f in rule.variants] for rule in self.rules}

    def rules_allowing(self, inputs: Inputs, result: Result) -> list[str]:
        """The names of the rules that allow this result."""

        def allows(rule: Rule) -> bool:
            if rule.allows:
                return rule.allows(inputs, result)
            return any(result == result_of(variant, inputs) for variant in rule.variants)

        return [rule.name for rule in self.rules if allows(rule)]

    def signs_validly(self, inputs: Inputs, result: Result) -> bool:
        """Whether it is a signer with a choice of nonce, and this is right for some choice."""
        return bool(self.nonce and self.rules_allowing(inputs, result))

    def same(self, first: Result, second: Result) -> bool:
        """Whether two results are equal, modulo `modulus` if there is one."""
        if first == second or first is None or second is None or self.modulus is None:
            return first == second
        size = self.element_size or len(first)
        pairs = zip(pieces(first, size), pieces(second, size), strict=False)
        agree = all((decode(a) - decode(b)) % self.modulus == 0 for a, b in pairs)
        return agree and len(first) == len(second)


def call(function: Callable[..., bytes], inputs: Inputs) -> Result:
    """The function's result, or None if it raises Rejected."""
    try:
        return function(**inputs)
    except Rejected:
        return None


def result_of(function: Callable[..., bytes], inputs: Inputs) -> Result:
    """Like `call`, but remembered: the specification is slow, and each target asks it the same."""
    short = sum(len(as_bytes(value)) for value in inputs.values()) < 2048
    return (_short_result if short else _long_result)(function, *inputs.items())


def forget_results() -> None:
    _short_result.cache_clear()


def _result(function: Callable[..., bytes], *inputs: tuple[str, bytes | int]) -> Result:
    return call(function, dict(inputs))


_short_result = functools.lru_cache(maxsize=1 << 15)(_result)
_long_result = functools.lru_cache(maxsize=16)(_result)
