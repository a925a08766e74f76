"""Names the compilers behind a report: a result holds only for the one that made the code."""

from collections.abc import Callable, Iterable

from saltpan.engines.setup import Setup


def by_label(setups: Iterable[Setup]) -> dict[str, str]:
    return {setup.label: setup.compiler for setup in setups}


def sentences(
    setups: Iterable[Setup], named: Callable[[Iterable[str]], str] = ", ".join
) -> list[str]:
    """One for each compiler and each caveat. `named` puts the targets' labels into words."""
    labels: dict[tuple[str, str], dict[str, None]] = {}
    for setup in setups:
        for about, said in (("Compiler", setup.compiler), ("Helpers", setup.helpers)):
            if said:
                labels.setdefault((about, said), {})[setup.label] = None
    return [f"{about} on {named(names)}: {said}" for (about, said), names in labels.items()]
