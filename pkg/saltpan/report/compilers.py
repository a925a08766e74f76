"""Names the compilers behind a report: a result holds only for the one that made the code."""

import re
from collections.abc import Callable, Collection, Iterable

from saltpan.engines.setup import Setup

# A packager's version, a date, or a remark.
_DETAIL = re.compile(r" \((?!ziglang)[^)]*\)| \d{8}\b|, which .*")


def by_label(setups: Iterable[Setup]) -> dict[str, str]:
    return {setup.label: setup.compiler for setup in setups}


def sentences(
    setups: Collection[Setup],
    named: Callable[[Iterable[str]], str] = ", ".join,
    brief: bool = False,
) -> list[str]:
    """One for each compiler and each caveat. `named` puts the targets' labels into words.

    If `brief`, the compilers share one sentence, without their targets and details.
    """
    compiled = (setup for setup in setups if not setup.part.family.builder)
    short = dict.fromkeys(_DETAIL.sub("", setup.compiler) for setup in compiled if brief)
    lines = [f"Compilers: {'; '.join(short)}"] if short else []
    labels: dict[tuple[str, str], dict[str, None]] = {}
    for setup in setups:
        compiler = None if short else setup.compiler
        for about, said in (("Compiler", compiler), ("Helpers", setup.helpers)):
            if said:
                labels.setdefault((about, said), {})[setup.label] = None
    return lines + [f"{about} on {named(names)}: {said}" for (about, said), names in labels.items()]
