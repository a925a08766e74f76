"""Guesses calls for unknown code, from the names and types in its prototypes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from saltpan.manifest.draft.source import Function, Parameter
from saltpan.model.family import Family
from saltpan.model.operation import Operation

_TEXT = "m msg message in input data d buf buffer src text bytes"
_PRIVATE = "k key sk priv private secret sec my our"
_PUBLIC = "pk pub public peer their other"
# The words that a parameter's name may have, by the input that it stands for.
_WORDS = {
    "message": f"{_TEXT} plain plaintext pt",
    "boxed": f"{_TEXT} c ct cipher ciphertext box",
    "encoded": f"{_TEXT} der asn1 sig signature",
    "input": "in nonce n",
    "key": "k secret ikm",
    "nonce": "n iv npub",
    "aad": "ad adata associated additional header",
    "scalar": f"{_PRIVATE} n e d s",
    "seed": _PRIVATE,
    "secret_key": _PRIVATE,
    "point": f"{_PUBLIC} p q u base basepoint",
    "public_key": _PUBLIC,
    "signature": "sig",
    "digest": "hash h msg message",
    "blind": "random rand entropy nonce",
    "info": "context label",
    "tag": "mac",
}
_BYTES = re.compile(r"void|((un)?signed )?char|u?int8_t|u8|byte|BYTE")
_LENGTH = re.compile(r"(?i).*(len|length|size|sz|bytes|count).*|n.*|l|")
_COUNTER = re.compile(r"(?i)(.*_)?(ctr|counter|ic)")
_STEPS = ("init", "update", "final")
_STEP = re.compile(
    r"(?i)(.*?)_?(?:(?P<init>init|starts?|begin)|(?P<update>update|process|absorb|append)"
    r"|(?P<final>final|finali[sz]e|finish|done|end))"
)


@dataclass(frozen=True)
class Guess:
    functions: tuple[Function, ...]
    entry: dict[str, object]
    # What the names in the prototypes did not settle.
    doubts: tuple[str, ...]


def words_of(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower().strip("_").split("_")


def _is_buffer(parameter: Parameter) -> bool:
    return parameter.pointer and bool(_BYTES.fullmatch(parameter.type))


def _likeness(parameter: Parameter, name: str, size: int | None) -> int:
    """Returns how well a parameter suits an input: 0 if nothing speaks for it, and less if not."""
    if parameter.size.isdigit() and int(parameter.size) != size:
        return -1
    words = set(words_of(parameter.name))
    if words & set(_PUBLIC.split()) and name in ("scalar", "seed", "secret_key"):
        return -1
    if parameter.name.lower() == name:
        return 3
    return 2 * bool(words & {name, *_WORDS.get(name, "").split()}) or int(parameter.size.isdigit())


def _buffers(
    parameters: Sequence[Parameter], wanted: Mapping[str, int | None], doubts: list[str]
) -> dict[int, str] | None:
    """Returns what to pass for each buffer, by its position, or None if they do not fit."""
    free = {index: p for index, p in enumerate(parameters) if _is_buffer(p)}
    left, placed = dict(wanted), {}

    def place(index: int, name: str) -> None:
        placed[index] = name
        del free[index], left[name]

    for index, parameter in list(free.items()):
        # A tag may have a parameter of its own, beside that of the ciphertext.
        if "tag" in left and _likeness(parameter, "tag", left["tag"]) > 1:
            place(index, "tag")
    left.pop("tag", None)
    if "out" in left:
        writable = [index for index, p in free.items() if not p.const]
        if not writable:
            return None
        inputs = [name for name in left if name != "out"]
        index = min(writable, key=lambda i: any(_likeness(free[i], n, left[n]) > 1 for n in inputs))
        place(index, "out")
    scores = [(-_likeness(p, name, left[name]), i, name) for i, p in free.items() for name in left]
    for score, index, name in sorted(scores):
        if score < -1 and index in free and name in left:
            place(index, name)
    left.pop("blind", None)
    for index, parameter in list(free.items()):
        # Only an input of free length is followed by a length.
        sized = any(not p.pointer for p in parameters[index + 1 : index + 2])
        fitting = [name for name in left if _likeness(parameter, name, left[name]) >= 0]
        if not fitting:
            return None
        name = min(fitting, key=lambda name: (left[name] is None) != sized)
        if len(fitting) > 1:
            doubts.append(f"that parameter {index + 1} is {name}")
        place(index, name)
    return None if left else placed


def _arguments(
    function: Function, wanted: Mapping[str, int | None], state: str, doubts: list[str]
) -> list[str] | None:
    """`wanted` has the size of each buffer that the function should take."""
    parameters = function.parameters
    placed = _buffers(parameters, wanted, doubts)
    if placed is None:
        return None
    unsized = [n for _, n in sorted(placed.items()) if wanted[n] is None and n != "out"]
    for index, parameter in enumerate(parameters):
        if index in placed:
            continue
        if parameter.pointer:
            if parameter.type != state:
                return None
            placed[index] = "state"
        elif _COUNTER.fullmatch(parameter.name):
            placed[index] = "0"
            doubts.append(f"that {parameter.name} starts at 0")
        elif _LENGTH.fullmatch(parameter.name):
            before = placed.get(index - 1, "")
            # A length belongs to the buffer before it, unless it is the only one for a message.
            spare = sum(not p.pointer for p in parameters[index:]) > len(unsized)
            if before in unsized or (before in wanted and spare):
                name = before
            elif unsized:
                name = unsized[0]
            else:
                return None
            placed[index] = f"{name}_len"
            unsized = [each for each in unsized if each != name]
        else:
            return None
    return None if unsized else [placed[index] for index in range(len(parameters))]


class Guesser:
    def __init__(self, operation: Operation, family: Family) -> None:
        self._operation = operation
        self._pattern = family.function_names.get(operation.name)
        signature = operation.signature
        self._wanted = {item.name: item.size for item in signature.byte_inputs}
        for output in signature.outputs:
            if output.size or output.follows:
                self._wanted["out"] = None if output.follows else output.size
        self._tag_place = family.field_parts.get("boxed", ("", ""))[1]

    def suits(self, name: str) -> bool:
        """Whether a function's name suggests the operation, or a step of it."""
        name = step[1] if (step := _STEP.fullmatch(name)) else name
        return bool(self._pattern and re.search(self._pattern, "_".join(words_of(name))))

    def _status(self, function: Function, doubts: list[str]) -> dict[str, object] | None:
        operation = self._operation
        if not operation.can_reject:
            return {}
        if function.result == "void" or "*" in function.result:
            return {} if operation.zero_or_rejected else None
        truth = function.result in ("bool", "_Bool")
        doubts.append(f"that it returns {'true' if truth else 0} for success")
        return {"success": truth or 0}

    def _with_tag_apart(self, arguments: list[str]) -> list[str]:
        first = self._tag_place == "before"
        whole, length = (
            ("boxed", "boxed_len - 16") if self._operation.opens else ("out", "message_len")
        )
        parts = {"tag": whole, whole: f"{whole} + 16"} if first else {"tag": f"{whole} + {length}"}
        parts |= {"tag_len": "16", "boxed_len": length}
        return [parts.get(argument, argument) for argument in arguments]

    def _single(self, function: Function) -> Guess | None:
        doubts: list[str] = []
        wanted = dict(self._wanted)
        if self._tag_place and "out" in wanted:
            wanted["tag"] = 16
        arguments, status = _arguments(function, wanted, "", doubts), self._status(function, doubts)
        if arguments is None or status is None:
            return None
        if self._operation.signature.integers and "out_len" not in arguments:
            return None
        split = "tag" in arguments
        call = (
            f"{function.name}({', '.join(self._with_tag_apart(arguments) if split else arguments)})"
        )
        entry: dict[str, object] = {"call": call}
        if split and self._operation.opens:
            refusal = 0 if status["success"] else -1
            entry = {"body": f"if (boxed_len < 16) return {refusal};\nstatus = {call};\n"}
        return Guess((function,), entry | status, tuple(doubts))

    def _stream(self, steps: Mapping[str, Function]) -> Guess | None:
        if len(steps) < len(_STEPS) or self._operation.can_reject or not self._wanted.get("out"):
            return None
        contexts = [p for p in steps["update"].parameters if not _is_buffer(p)]
        state = next((p.type for p in contexts if p.pointer), "")
        shares = {"update": ["message"], "final": ["out"]}
        shares["init"] = [name for name in self._wanted if name not in ("message", "out")]
        entry: dict[str, object] = {"state": state} if state else {}
        doubts: list[str] = []
        for step in _STEPS:
            wanted = {name: self._wanted[name] for name in shares[step]}
            arguments = _arguments(steps[step], wanted, state, doubts)
            if arguments is None:
                return None
            entry[step] = f"{steps[step].name}({', '.join(arguments)})"
        return Guess(tuple(steps[step] for step in _STEPS), entry, tuple(doubts))

    def _guesses(self, functions: Sequence[Function]) -> Iterator[Guess | None]:
        streams: dict[str, dict[str, Function]] = {}
        for function in functions:
            if step := _STEP.fullmatch(function.name):
                streams.setdefault(step[1], {})[step.lastgroup or ""] = function
            else:
                yield self._single(function)
        yield from map(self._stream, streams.values())

    def best(self, functions: Sequence[Function]) -> Guess | None:
        """Returns the guess with the fewest doubts and the plainest name, with any stream's."""
        guesses = sorted(
            filter(None, self._guesses(functions)),
            key=lambda guess: (
                len(guess.functions),
                len(guess.doubts),
                len(guess.functions[0].name),
            ),
        )
        if not guesses:
            return None
        first, streams = guesses[0], [guess for guess in guesses[1:] if "update" in guess.entry]
        if streams and "update" not in first.entry:
            both = first.functions + streams[0].functions, first.entry | streams[0].entry
            return Guess(*both, first.doubts + streams[0].doubts)
        return first


def plain_prototype(
    function: Function, types: Mapping[str, Parameter], macros: Mapping[str, str]
) -> Function:
    """Replaces the typedefs of bytes, integers and pointers, and the macros of arrays' sizes."""

    def resolved(parameter: Parameter) -> Parameter:
        for _ in range(len(types)):
            meaning = types.get(parameter.type)
            if not meaning or re.match(r"(struct|union|enum)\b.*\{", meaning.type):
                break
            if not meaning.pointer and meaning.type.startswith(("struct ", "union ")):
                break
            parameter = replace(
                parameter,
                type=meaning.type,
                pointer=parameter.pointer or meaning.pointer,
                const=parameter.const or meaning.const,
                size=parameter.size or meaning.size,
            )
        return replace(parameter, size=macros.get(parameter.size, parameter.size).strip("()uU"))

    result = resolved(Parameter("", function.result, False, False, ""))
    returned = "void *" if result.pointer else result.type
    return Function(function.name, returned, tuple(map(resolved, function.parameters)))
