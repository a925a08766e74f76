"""The inversion by divsteps, as in docs/inversion.md."""


def parts(small: bool) -> list[str]:
    return []
