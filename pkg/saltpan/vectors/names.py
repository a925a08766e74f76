"""What test rigs call their fields and algorithms, and which of ours each is."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from saltpan._errors import BadFile
from saltpan.model.operation import Operation
from saltpan.model.registry import Registry
from saltpan.vectors.vector import Verdict, expected_columns

# What a record may have beside its values.
ABOUT = {
    "id": "id case_id test_id tc_id count case test name index number no",
    "op": "op operation algorithm alg algo primitive function",
    "result": "result verdict status outcome expected_result valid",
    "comment": "comment comments description note notes remark",
    "length": "length len",
}
EXPECTED = "expected expected_output expected_value output out"
# A device's answer, where a file has that beside what was expected.
ANSWER = "answer response actual got device_output"

_VERDICTS: dict[Verdict, str] = {
    "valid": "valid pass passed p ok true accept accepted success",
    "rejected": "rejected reject invalid fail failed f false",
    "either": "either acceptable",
}


@functools.lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Drops case and punctuation, so that "Secret Key", "secretKey" and "secret_key" are equal."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words(names: str) -> list[str]:
    return [plain(name) for name in names.split()]


def other_names(registry: Registry, role: str) -> list[str]:
    """Returns the plain names of an input or a result, its own first."""
    return [plain(name) for name in (role, *registry.field_names.get(role, ()))]


@functools.lru_cache(maxsize=4)
def known_names(registry: Registry) -> frozenset[str]:
    """Returns every plain name that a field could have and be understood."""
    roles = {operation.gives for operation in registry.values()}
    roles |= {item.name for operation in registry.values() for item in operation.inputs}
    names = words(" ".join([EXPECTED, ANSWER, *ABOUT.values()]))
    return frozenset(names).union(*(other_names(registry, role) for role in roles))


_VERDICT_OF = {word: verdict for verdict, names in _VERDICTS.items() for word in names.split()}


def verdict_of(text: str) -> Verdict | None:
    """Returns the verdict that a word means. NIST adds a reason, as in "F (3 - S changed)"."""
    return _VERDICT_OF.get(text.partition("(")[0].strip().lower())


@functools.lru_cache(maxsize=256)
def operations_called(registry: Registry, name: str) -> list[Operation]:
    """Returns the operation of that name, or else those of the algorithm of that name."""
    records = registry.values()
    exact = [op for op in records if plain(op.name) == plain(name)]
    return exact or [op for op in records if plain(name) in map(plain, op.known_as)]


@dataclass
class Renaming:
    """What --map says: pairs of a file's name and one of ours, in either order."""

    pairs: Sequence[tuple[str, str]] = ()
    used: set[tuple[str, str]] = field(default_factory=set)

    def names(self) -> set[str]:
        return {plain(name) for pair in self.pairs for name in pair}

    def require_used(self) -> None:
        """Refuses a pair that matched nothing in any file, as the wrong field may be in use."""
        if unused := ["=".join(pair) for pair in self.pairs if pair not in self.used]:
            raise BadFile(
                f"--map {unused[0]} pairs no field of a file with a name of its operation"
            )

    def claims(self, fields: Iterable[str], roles: Mapping[str, str]) -> dict[str, str]:
        """Returns the field that --map gives each role. `roles` has them by their plain names."""
        by_name, claimed = {plain(name): name for name in fields}, dict[str, str]()
        for pair in self.pairs:
            for theirs, ours in (pair, pair[::-1]):
                if plain(theirs) in by_name and (role := roles.get(plain(ours))):
                    if claimed.setdefault(role, by_name[plain(theirs)]) != by_name[plain(theirs)]:
                        raise ValueError(f"--map gives two fields for {role}")
                    self.used.add(pair)
                    break
        return claimed


@dataclass(frozen=True)
class Layout:
    # For an input's name, "expected" or a key of ABOUT: the file's name.
    fields: dict[str, str]
    # For some of those: a field that has a part of the value, and "before" or "after".
    parts: dict[str, tuple[str, str]]
    used: set[str]
    unused: list[str]


def find_fields(
    names: Sequence[str], wanted: Mapping[str, list[str]], renaming: Renaming, **synonyms: str
) -> dict[str, str]:
    """Returns the field for each role that has one. `wanted` has each role's names, its own first.

    Raises ValueError if two fields fit one role.
    """
    roles = {plain(name): role for name, role in synonyms.items()} | {plain(r): r for r in wanted}
    found = renaming.claims(names, roles)
    # A field that has the very name of a role is never taken for another.
    for reach in (1, None):
        for role, choices in wanted.items():
            free = [n for n in names if plain(n) in choices[:reach] and n not in found.values()]
            if role in found or not free:
                continue
            if len(free) > 1 and (reach or role not in ("id", "comment")):
                likeliest = sorted(free, key=lambda name: choices.index(plain(name)))
                options = " or ".join(f"--map {name}={role}" for name in likeliest[:2])
                cure = "rename one" if reach else f"choose with {options}"
                raise ValueError(f"{free[0]!r} and {free[1]!r} could each be the {role}: {cure}")
            found[role] = min(free, key=lambda name: choices.index(plain(name)))
    return found


def layout(
    registry: Registry, names: Sequence[str], operation: Operation, renaming: Renaming
) -> Layout:
    wanted = {item.name: other_names(registry, item.name) for item in operation.inputs}
    wanted["expected"] = words(EXPECTED) + other_names(registry, operation.gives)
    if len(operation.signature.outputs) > 1:
        # A field named `out` is one output, and `expected` is all of them.
        wanted["expected"] = [name for name in words(EXPECTED) if name.startswith("expected")]
    for column, output in expected_columns(operation.signature).items():
        wanted.setdefault(column, [plain(column), *other_names(registry, output.name)])
    # An input keeps its name, even if that is `length`.
    wanted |= {role: words(text) for role, text in ABOUT.items() if role not in wanted}
    found = find_fields(names, wanted, renaming, **{operation.gives: "expected"})
    parts, splits = dict[str, tuple[str, str]](), registry.family_of(operation.name).field_parts
    for role in found:
        part, place = splits.get(operation.gives if role == "expected" else role, ("", ""))
        for name in names if part else ():
            if plain(name) in other_names(registry, part) and name not in found.values():
                parts[role] = (name, place)
    used = {*found.values(), *(name for name, _ in parts.values())}
    # Such as NIST's COUNT, beside an id.
    used |= {name for name in names if plain(name) in wanted["id"]}
    return Layout(found, parts, used, [name for name in names if name not in used])
