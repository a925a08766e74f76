"""Building blocks for the recipes by which `saltpan init` calls other libraries."""

# Parts of the patterns in `function_names`.
OPENS = r"(open|decrypt|dec|unlock|unseal)(_|$)"
PUBLIC_KEY = r"(base|pub|pk|key_?gen)"
SIGNS = r"sign(_detached|_hash|_digest)?$"
VERIFIES = r"(verify|check)(_detached|_hash|_digest|_sig|_signature)?$"


def nacl_names(function: str, primitive: str, suffix: str = "") -> tuple[str, ...]:
    """Returns a function's two names in NaCl and libsodium: with the primitive, and without."""
    return f"crypto_{function}_{primitive}{suffix}", f"crypto_{function}{suffix}"


def call(arguments: str, **other_keys: object) -> dict[str, object]:
    """Returns a manifest's entry that is a single call."""
    return {"call": f"FUNCTION({arguments})", **other_keys}


def body(*lines: str, **other_keys: object) -> dict[str, object]:
    """Returns a manifest's entry that is several C statements."""
    return {"body": "".join(f"{line}\n" for line in lines), **other_keys}


def stream(state: str, init: str, update: str, final: str = "") -> dict[str, object]:
    """Returns the keys of a streaming interface. `update` is a function's name, or a whole call."""
    update = update if "(" in update else f"{update}(state, message, message_len)"
    return {"state": state, "init": init, "update": update} | ({"final": final} if final else {})
