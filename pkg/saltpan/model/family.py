"""A family of primitives: its operations, and how others' files, code and papers refer to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from saltpan.model.file_layouts import FileLayout
from saltpan.model.operation import Operation


@dataclass(frozen=True)
class InitRecipe:
    """How `saltpan init` calls another library's function for an operation."""

    operation: str
    # The names that the function may have.
    functions: tuple[str, ...]
    # The manifest's entry for the operation. FUNCTION stands for the name that was found.
    # The code must also define every other function that the entry calls.
    entry: Mapping[str, object]
    # The recipe does not apply to code that also has this function.
    unless: str = ""
    # C for the manifest's prelude, and a remark to go above the entry.
    prelude: str = ""
    comment: str = ""
    # Whether the library takes an `int` to have 32 bits.
    needs_32_bits: bool = False


class PublishedFigure(NamedTuple):
    """Says what a figure in a paper measures."""

    operation: str
    target: str
    profile: str
    measure: Literal["cycles", "cycles with wait states", "flash", "stack"] = "cycles"
    # None if the paper gives one figure for any length.
    message_bytes: int | None = None


@dataclass(frozen=True)
class Family:
    name: str
    operations: tuple[Operation, ...]
    # For the name of an input or a result, what else vector files call it, between spaces.
    field_names: Mapping[str, str] = field(default_factory=dict)
    # For a value of which files may keep a part in a field of its own: that part's name and place.
    field_parts: Mapping[str, tuple[str, Literal["before", "after"]]] = field(default_factory=dict)
    file_layouts: tuple[FileLayout, ...] = ()
    # For each operation, the first that fits is used.
    recipes: tuple[InitRecipe, ...] = ()
    # For each operation, a pattern for what unknown code may call it, in snake case.
    function_names: Mapping[str, str] = field(default_factory=dict)
    published: Mapping[PublishedFigure, int] = field(default_factory=dict)
    # The operations that count in the size of "all of NaCl".
    nacl: tuple[str, ...] = ()
    # That size leaves out the C functions whose names start with the name of any other operation,
    # or with one of these, after `saltpan_`.
    prefixes_outside_nacl: tuple[str, ...] = ()
