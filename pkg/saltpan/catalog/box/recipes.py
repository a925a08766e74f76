"""How `saltpan init` finds and calls secretbox and box in other libraries."""

from collections.abc import Iterator

from saltpan.catalog.common.recipes import (
    OPENS,
    body,
    call,
    nacl_names,
)
from saltpan.model.family import InitRecipe


def _recipes(name: str, primitive: str, keys: str) -> Iterator[InitRecipe]:
    """Yields libsodium's forms, and NaCl's, which need zeros before the text."""
    for suffix, text, zeros, skip in (("", "message", 32, 16), ("_open", "boxed", 16, 32)):
        easy = call(f"out, {text}, {text}_len, nonce, {keys}", success=0)
        yield InitRecipe(name + suffix, (f"crypto_{name}{suffix}_easy",), easy)
        padded = body(
            f"uint8_t *in = scratch, *result = scratch + {zeros} + {text}_len;",
            f"memset(in, 0, {zeros});",
            f"memcpy(in + {zeros}, {text}, {text}_len);",
            f"status = FUNCTION(result, in, {zeros} + {text}_len, nonce, {keys});",
            f"memcpy(out, result + {skip}, out_len);",
            success=0,
            scratch=f"{2 * zeros} + 2 * {text}_len",
        )
        yield InitRecipe(name + suffix, nacl_names(name, primitive, suffix), padded)


RECIPES = (
    *_recipes("secretbox", "xsalsa20poly1305", "key"),
    *_recipes("box", "curve25519xsalsa20poly1305", "public_key, secret_key"),
)
FUNCTION_NAMES = {
    "secretbox": rf"^(?!.*({OPENS}|chacha)).*secret_?box",
    "secretbox_open": rf"^(?!.*chacha).*secret_?box.*{OPENS}",
    "box": r"(?<!secret)_box(_easy)?$",
    "box_open": r"(?<!secret)_box_open(_easy)?$",
}
